// Host code whose meaning a call around the name would change.
#include "expect.cuh"

namespace {
int total = 0;
struct Shared {
  static inline int count = 0;
};
struct Packed {
  int count : 4;
};
struct Fixed {
  enum { count = 3 };
};
}  // namespace

decltype(auto) snapshot() { return total; }

template <class T>
int count_of(T holder) {
  return holder.count;
}

__global__ void step() {
  ++total;
  ++Shared::count;
}

int main() {
  RUN(step);
  auto&& first = snapshot();
  decltype(auto) second{total};
  RUN(step);
  SAME(first, 1);
  SAME(second, 1);
  SAME(total, 2);
  SAME(count_of(Shared()) + count_of(Packed{4}) + count_of(Fixed()), 9);
}

// Kernels make pairs and optionals, whose constructors are `constexpr` templates.
// flags: -Werror all-warnings
#include <map>
#include <optional>
#include <vector>

#include "expect.cuh"

enum class Axis { x, y };

static std::map<std::pair<int, Axis>, float> sparse{{{0, Axis::y}, 2}, {{1, Axis::x}, 3}};
static std::vector<std::optional<int>> slots(3);

struct Counted {
  int* count;
  __host__ __device__ Counted(int* count) : count(count) { ++*count; }
  __host__ __device__ Counted(const Counted& other) : Counted(other.count) {}
  __host__ __device__ ~Counted() { *count += 10; }
};

__device__ std::optional<int> if_positive(int number) {
  if (number <= 0) return std::nullopt;
  return number;
}

namespace app {
__device__ float look_up(int row) { return sparse.at({row, Axis::x}); }
}  // namespace app

extern "C" __global__ void check(int row) {
  SAME(app::look_up(row), 3);
  SAME(sparse.count(std::make_pair(row, Axis::y)), 0);
  slots[row] = 7;
  assert(!if_positive(-row) && *if_positive(row) == 1);
  int count = 0;
  {
    std::optional<Counted> first(std::in_place, &count);
    const auto second = first;
    const std::pair<Counted, int> third(*first, row);
    first.reset();
    SAME(count, 13);
  }
  SAME(count, 33);
}

int main() {
  RUN(check, 1);
  assert(!slots[0] && slots[1] == 7);
}

// Each file has its own class of each name, and the linker must not take one for the other.
#include "expect.cuh"

namespace small {
struct Settings {
  int first;
};
Settings settings{1};
}  // namespace small

static __constant__ struct {
  int value = rand() * 0 + 2;
} unnamed;

static __device__ enum : char { off, on } state;

__global__ void expect_small() {
  assert(small::settings.first == 1 && unnamed.value == 2 && state == on);
}

void check_large();

int main() {
  state = on;
  RUN(expect_small);
  check_large();
}

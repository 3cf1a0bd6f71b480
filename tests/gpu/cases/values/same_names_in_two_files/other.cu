#include "expect.cuh"

namespace large {
struct Settings {
  int first, rest[7];
};
Settings settings{3, {4, 5, 6, 7, 8, 9, 10}};
}  // namespace large

static __constant__ struct {
  double before = 0.5;
  int value = rand() * 0 + 11;
} unnamed;

static __device__ enum : long { far = 1L << 40 } state;

__global__ void expect_large() {
  assert(large::settings.rest[6] == 10);
  assert(unnamed.before == 0.5 && unnamed.value == 11 && state == far);
}

void check_large() {
  state = far;
  RUN(expect_large);
}

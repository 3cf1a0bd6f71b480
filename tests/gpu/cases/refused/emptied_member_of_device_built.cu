// refused: sampler
// A member's constructor is emptied for the device, inside a class that only the device can build.
#include "expect.cuh"

struct Range {
  float low, high;
  __host__ __device__ Range() {
#ifndef __CUDA_ARCH__
    low = -1, high = 1;
#endif
  }
};

struct Sampler {
  Range range;
  int seed;
  __device__ explicit Sampler(int seed) : seed(seed * 3) {}
};

__device__ Sampler sampler(7);

__global__ void expect() { SAME(sampler.range.high + sampler.seed, 22); }

int main() { RUN(expect); }

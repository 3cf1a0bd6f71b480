// Only the constructor sets a shared object's array, which the kernel passes to a function.
#include "expect.cuh"

struct Filter {
  float taps[3];
  __device__ Filter() { taps[0] = 1, taps[1] = 2, taps[2] = 1; }
};

__device__ float sum(const float* values) { return values[0] + values[1] + values[2]; }

__global__ void expect() {
  __shared__ Filter filter;
  __syncthreads();
  SAME(sum(filter.taps), 4);
}

int main() { RUN(expect); }

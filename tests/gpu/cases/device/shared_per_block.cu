// cuctor: --shared
// nvcc compiles this and skips the constructor. It must run once per block.
#include "expect.cuh"

__device__ int constructed;

struct Histogram {
  unsigned bins[256];
  __device__ Histogram() {
    for (unsigned& bin : bins) bin = 1000;
    atomicAdd(&constructed, 1);
  }
};

__global__ void count() {
  __shared__ Histogram histogram;
  atomicAdd(&histogram.bins[threadIdx.x], 1);
  __syncthreads();
  assert(histogram.bins[threadIdx.x] == 1000 + blockDim.y);
}

__global__ void check() { assert(constructed == 600); }

int main() {
  count<<<600, dim3(64, 4)>>>();
  RUN(check);
}

// The host passes device objects to kernels by name, where nvcc would pass its own copies' addresses.
// flags: -Werror all-warnings
#include "expect.cuh"

struct Weights {
  int values[2];
  Weights() : values{2, 3} {}
};

__device__ int samples[4];
__device__ int untouched = 7;
__constant__ const Weights weights;
template <class T>
__device__ T total;

__global__ void scale(int* values, const int* factor, const Weights& all) {
  for (int i = 0; i < 2; ++i) values[i] *= *factor + all.values[0];
}
__device__ int even, odd;
__device__ int pointed[2];
__device__ int* address = pointed;
__global__ void follow(int** at) { ++(*at)[1]; }

template <class T>
__global__ void copy(T* to, const T* from) { *to = *from; }

int main() {
  for (int i = 0; i < 4; ++i) samples[i] = i;
  RUN(scale, samples + 2, &weights.values[1], weights);
  SAME(samples[1] + samples[3], 16);
  samples[1] = 2;
  RUN(scale, samples, weights.values, weights);
  SAME(samples[1], 8);
  RUN(copy, &total<int>, &untouched);
  SAME(total<int>, 7);

  even = 4;
  for (int i = 0; i < 2; ++i) RUN(copy, i == 0 ? &odd : &total<int>, i == 0 ? &even : &odd);
  SAME(total<int>, 4);

  pointed[1] = 1;
  RUN(follow, &address);
  SAME(pointed[1], 2);
}

// Generator states seed themselves: no set-up kernel to forget.
#include <curand_kernel.h>

#include "expect.cuh"

struct Generator {
  curandState state;
  __device__ Generator();
};

__device__ Generator generators[2000];

__device__ Generator::Generator() { curand_init(1234, this - generators, 0, &state); }

__global__ void check() {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  curandState by_hand;
  curand_init(1234, id, 0, &by_hand);
  assert(curand(&generators[id].state) == curand(&by_hand));
}

int main() {
  check<<<100, 20>>>();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

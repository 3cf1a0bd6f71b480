// A kernel writes with inline PTX, through an address in the global space.
#include "expect.cuh"

__device__ unsigned arrivals;

__device__ void release_add(unsigned* counter, unsigned value) {
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(counter)),
               "r"(value)
               : "memory");
}

__global__ void arrive() { release_add(&arrivals, 3); }

int main() {
  RUN(arrive);
  SAME(arrivals, 3);
}

// Clang would let every thread construct a static, and refuses a `__shared__` object's constructor.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I.. in_functions.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include "expect.cuh"

__device__ int constructions;

struct Counted {
  int value;
  __host__ __device__ Counted(int v) : value(v) {
#ifdef __CUDA_ARCH__
    atomicAdd(&constructions, 1);
#endif
  }
};

__global__ void check(int seed) {
  static Counted once(seed);
  __shared__ Counted per_block(seed + blockIdx.x);
  SAME(once.value, 5);
  SAME(per_block.value, 5 + blockIdx.x);
}

int main() {
  check<<<4, 256>>>(5);
  CHECK(cudaDeviceSynchronize());
  SAME(constructions, 1 + 4);
}

// flags: -lcuda
// Each context gets its own copy once: after a reset, and beside another.
#include <cuda.h>

#include "gain.cuh"

int main() {
  RUN(expect_gain, 42);
  CHECK(cudaDeviceReset());
  RUN(expect_gain, 42);
  const Gain own(4);
  CHECK(cudaMemcpyToSymbol(gain, &own, sizeof own));

  CUcontext second;
#if CUDA_VERSION >= 13000
  assert(cuCtxCreate(&second, nullptr, 0, 0) == CUDA_SUCCESS);
#else
  assert(cuCtxCreate(&second, 0, 0) == CUDA_SUCCESS);
#endif
  RUN(expect_gain, 42);
  assert(cuCtxPopCurrent(&second) == CUDA_SUCCESS);
  RUN(expect_gain, 8);
}

#include <cuda_runtime.h>

cudaError_t copy_to(const void* symbol, const void* from, size_t size) {
  return cudaMemcpyToSymbol(symbol, from, size);
}

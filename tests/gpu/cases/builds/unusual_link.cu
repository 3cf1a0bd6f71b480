// build: $NVCC -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -c unusual_link.cu -o "$OUT/a.o"
// build: $NVCC -cudart shared -Xlinker --as-needed,--wrap=cudaMemset "$OUT/a.o" -o "$OUT/program"
// build: strip "$OUT/program"
// Every warning is an error, and the program has its own allocator and its own wrap of a CUDA call.
#include <new>

#include "expect.cuh"

int arrays_made = 0;
int memsets = 0;

void* operator new[](std::size_t size) {
#ifndef __CUDA_ARCH__
  ++arrays_made;
#endif
  return std::malloc(size);
}
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }

extern "C" cudaError_t __real_cudaMemset(void* at, int value, std::size_t size);
extern "C" cudaError_t __wrap_cudaMemset(void* at, int value, std::size_t size) {
  ++memsets;
  return __real_cudaMemset(at, value, size);
}

struct Table {
  int* values;
  int scale = 1;
  explicit Table(int last) : values(new int[3]{0, 0, last}) {}
};

__constant__ Table table(7);
__device__ int result;

__global__ void compute(const int* zero) { result = table.values[2] * table.scale + *zero; }

int main() {
  SAME(arrays_made, 1);
  int* zero = nullptr;
  CHECK(cudaMalloc(&zero, sizeof(int)));
  CHECK(cudaMemset(zero, 0, sizeof(int)));
  SAME(memsets, 1);
  table.scale = 6;
  RUN(compute, zero);
  SAME(result, 42);
}

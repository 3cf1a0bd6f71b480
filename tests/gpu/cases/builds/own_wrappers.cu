// flags: -Xlinker --wrap=cudaLaunchKernel,--wrap=cudaGetLastError,--wrap=_Znam
// The program wraps calls that cuctor wraps too, and both wrappers run.
#include "expect.cuh"

int launches = 0;
int arrays = 0;
cudaError_t injected = cudaSuccess;

extern "C" {
decltype(cudaGetLastError) __real_cudaGetLastError;
cudaError_t __wrap_cudaGetLastError() {
  return injected != cudaSuccess ? injected : __real_cudaGetLastError();
}

cudaError_t __real_cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);
cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared, cudaStream_t stream) {
  ++launches;
  return __real_cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

void* __real__Znam(size_t size);
void* __wrap__Znam(size_t size) {
  ++arrays;
  return __real__Znam(size);
}
}

struct Table {
  int* values;
  explicit Table(int last) : values(new int[3]{0, 0, last}) {}
};

__constant__ Table table(7);
__device__ int result;

__global__ void compute() { result = table.values[2]; }

int main() {
  SAME(arrays, 1);
  CHECK(cudaLaunchKernel(compute, 1, 1, nullptr));
  SAME(result, 7);
  SAME(launches, 1);
  injected = cudaErrorUnknown;
  SAME(cudaGetLastError(), cudaErrorUnknown);
}

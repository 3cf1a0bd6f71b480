// A correct CUDA program copies a host address that its kernel never follows.
// build: $NVCC main.cu helper.cpp -o "$OUT/program"
#include "expect.cuh"

cudaError_t copy_to(const void* symbol, const void* from, size_t size);

struct Buffer {
  int* on_host;
  int* on_device;
};

__constant__ Buffer buffer;

__global__ void check(const int* on_host) {
  const Buffer copy = buffer;
  assert(copy.on_host == on_host);
  SAME(*copy.on_device, 7);
}

int main() {
  int value = 7;
  Buffer both{&value};
  CHECK(cudaMalloc(&both.on_device, sizeof value));
  CHECK(cudaMemcpy(both.on_device, &value, sizeof value, cudaMemcpyHostToDevice));
  CHECK(copy_to(&buffer, &both, sizeof both));
  RUN(check, &value);
  CHECK(cudaFree(both.on_device));
}

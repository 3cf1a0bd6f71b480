// A result is copied back, in a stream, into a plain constant that the next kernel reads.
#include "expect.cuh"

__constant__ float length;

__global__ void measure(float* out) { *out = 8; }
__global__ void expect() { SAME(length, 8); }

int main() {
  float* result;
  CHECK(cudaMalloc(&result, sizeof(float)));
  measure<<<1, 1>>>(result);
  CHECK(cudaMemcpyAsync(&length, result, sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaDeviceSynchronize());
  RUN(expect);
}

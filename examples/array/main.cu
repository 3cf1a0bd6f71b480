// An array in constant memory whose element has a constructor. nvcc alone refuses it.
#include <cstdio>

struct Weight {
  float value;
  Weight() : value(1.0f) {}
};

__constant__ Weight weights[5];

__global__ void show() {
  for (int i = 0; i < 5; ++i) printf("weights[%d] = %g\n", i, weights[i].value);
}

int main() {
  show<<<1, 1>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::fprintf(stderr, "array: %s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

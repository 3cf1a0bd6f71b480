// A file with no device object.
#include <cstdio>

__global__ void scale(float* samples, float factor) { samples[threadIdx.x] *= factor; }

void run(float* samples) {
  scale<<<1, 64>>>(samples, 0.5f);
  std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}

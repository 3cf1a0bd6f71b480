// Under --bake, these two const objects are literals to the compiler. It unrolls the kernel's loops
// and drops its divisions, which it cannot do for values that are uploaded.
#include <cstdio>

#include "blur.cuh"

__constant__ const Grid grid(10);
__constant__ const Gaussian gaussian(1.0f);

__global__ void blur(const float* in, float* out) { blur_cell(grid, gaussian, in, out); }

int main() {
  const int cells = grid.width * grid.height;
  float* in = nullptr;
  cudaError_t status = cudaMallocManaged(&in, 2 * cells * sizeof(float));
  if (status == cudaSuccess) {
    for (int i = 0; i < cells; ++i) in[i] = i == 0 ? 1.0f : 0.0f;
    blur<<<cells / 256, 256>>>(in, in + cells);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) {
    std::fprintf(stderr, "blur: %s\n", cudaGetErrorString(status));
    return 1;
  }
  for (int i = 0; i < 4; ++i) std::printf("%.3f\n", in[cells + i]);
}

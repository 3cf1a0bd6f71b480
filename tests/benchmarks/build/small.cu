// One object of a class of the file's own. BY_HAND selects what one writes without cuctor.
#include <cmath>
#include <cstdio>

struct Window {
#ifndef BY_HAND
  explicit Window(float width) { fill(width); }
#endif
  void fill(float width) {
    for (int i = 0; i < 16; ++i) weights[i] = std::exp(-(i - 7.5f) * (i - 7.5f) / width);
  }
  __device__ float apply(const float* samples) const {
    float sum = 0;
    for (int i = 0; i < 16; ++i) sum += weights[i] * samples[i];
    return sum;
  }
  float weights[16];
};

#ifdef BY_HAND
__constant__ Window window;
#else
__constant__ Window window(8.0f);
#endif

__global__ void smooth(const float* in, float* out) {
  out[threadIdx.x] = window.apply(in + threadIdx.x);
}

void run(const float* in, float* out) {
#ifdef BY_HAND
  Window value;
  value.fill(8.0f);
  cudaMemcpyToSymbol(window, &value, sizeof value);
#endif
  smooth<<<1, 64>>>(in, out);
  std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}

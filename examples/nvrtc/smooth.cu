// A kernel for NVRTC, which refuses `window` as it is written here.
struct Window {
  static constexpr int radius = 2;
  float weights[2 * radius + 1];

  __host__ __device__ explicit Window(float sigma) {
    float total = 0;
    for (int i = -radius; i <= radius; ++i)
      total += weights[i + radius] = expf(-i * i / (2 * sigma * sigma));
    for (float& weight : weights) weight /= total;
  }
};

__constant__ const Window window(1.0f);

extern "C" __global__ void smooth(const float* in, float* out, int count) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  float sum = 0;
  for (int i = -Window::radius; i <= Window::radius; ++i)
    sum += window.weights[i + Window::radius] * in[(at + i + count) % count];
  out[at] = sum;
}

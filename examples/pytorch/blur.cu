// A PyTorch operator whose filter is a constant object with a constructor.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <cmath>

class Gaussian {
 public:
  static constexpr int radius = 4;

  explicit Gaussian(double sigma) {
    float sum = 0;
    for (int i = -radius; i <= radius; ++i)
      sum += weights_[i + radius] = std::exp(-0.5 * i * i / (sigma * sigma));
    for (float& weight : weights_) weight /= sum;
  }
  __device__ float operator[](int offset) const { return weights_[offset + radius]; }

 private:
  float weights_[2 * radius + 1];
};

__constant__ Gaussian filter(1.0);

__global__ void convolve(const float* in, float* out, int64_t size) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  float sum = 0;
  for (int offset = -Gaussian::radius; offset <= Gaussian::radius; ++offset) {
    if (i + offset >= 0 && i + offset < size) sum += filter[offset] * in[i + offset];
  }
  out[i] = sum;
}

at::Tensor blur(const at::Tensor& signal) {
  TORCH_CHECK(signal.is_cuda() && signal.dim() == 1, "blur takes a vector on the GPU");
  const c10::cuda::CUDAGuard device(signal.device());
  const at::Tensor in = signal.contiguous();
  at::Tensor out = at::empty_like(in);
  convolve<<<in.numel() / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
      in.data_ptr<float>(), out.data_ptr<float>(), in.numel());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}

// The next launch sees the new filter.
void set_sigma(double sigma) { filter = Gaussian(sigma); }

TORCH_LIBRARY(example, library) {
  library.def("blur", &blur);
  library.def("set_sigma", &set_sigma);
}

// The kernel of examples/blur, with folded objects and with PODs that are uploaded by hand.
//
//     cuctor --bake nvcc -O3 -arch=native folding.cu -o folding && ./folding
#include "../../../examples/blur/blur.cuh"
#include "timing.cuh"

struct GridPod {
  int width, height;
};
struct GaussianPod {
  int radius;
  float weights[9];
};

__constant__ GridPod grid_pod;
__constant__ GaussianPod gaussian_pod;
__constant__ const Grid const_grid(10);
__constant__ const Gaussian const_gaussian(1.0f);
__constant__ Grid grid(10);
__constant__ Gaussian gaussian(1.0f);

__global__ void by_hand(const float* in, float* out) { blur_cell(grid_pod, gaussian_pod, in, out); }
__global__ void baked(const float* in, float* out) { blur_cell(grid, gaussian, in, out); }
__global__ void folded(const float* in, float* out) {
  blur_cell(const_grid, const_gaussian, in, out);
}

int main() {
  const Grid host_grid(10);
  const Gaussian host_gaussian(1.0f);
  check(cudaMemcpyToSymbol(grid_pod, &host_grid, sizeof host_grid));
  check(cudaMemcpyToSymbol(gaussian_pod, &host_gaussian, sizeof host_gaussian));
  const int cells = host_grid.width * host_grid.height;
  float* in = nullptr;
  check(cudaMalloc(&in, 2 * cells * sizeof(float)));
  check(cudaMemset(in, 0, cells * sizeof(float)));

  const float base = time_of(by_hand, in, cells);
  const float with_baked = time_of(baked, in, cells);
  const float with_folded = time_of(folded, in, cells);
  std::printf("uploaded by hand   %6.1f us\n", base);
  std::printf("baked, not const   %6.1f us  %.2f\n", with_baked, with_baked / base);
  std::printf("baked and folded   %6.1f us  %.2f\n", with_folded, with_folded / base);
}

// Renders the scene on the GPU: ray_tracer [PICTURE.ppm]
#include <cstdio>
#include <vector>

#include "render.cuh"

__device__ Pixel frame[pixel_count];

__global__ void render() {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < pixel_count)
    frame[index] = render_pixel(index % picture_width, index / picture_width);
}

int main(int argc, char** argv) {
  constexpr int block_size = 128;
  render<<<(pixel_count + block_size - 1) / block_size, block_size>>>();

  std::vector<Pixel> pixels(pixel_count);
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(pixels.data(), frame, sizeof frame);
  if (status != cudaSuccess) {
    std::fprintf(stderr, "ray_tracer: %s\n", cudaGetErrorString(status));
    return 1;
  }
  return save_picture(pixels, argc > 1 ? argv[1] : "picture.ppm") ? 0 : 1;
}

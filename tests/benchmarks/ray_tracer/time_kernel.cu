// Prints the milliseconds that the example's kernel takes, and saves its picture.
#define main draw_picture
#include "main.cu"
#undef main

int main(int argc, char** argv) {
#ifdef BY_HAND
  upload_scene();
#endif
  if (draw_picture(argc, argv) != 0) return 1;

  constexpr int launches = 1000;
  constexpr int block_size = 128;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  // The first half brings the GPU's clock up.
  for (int i = -launches; i != launches; ++i) {
    if (i == 0) cudaEventRecord(start);
    render<<<(pixel_count + block_size - 1) / block_size, block_size>>>();
  }
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  if (const cudaError_t status = cudaGetLastError()) {
    std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
    return 1;
  }
  std::printf("%f\n", milliseconds / launches);
}

// cuctor: --bake
// build: $NVCC -ptx folded.cu -o "$OUT/folded.ptx"
// build: grep -q 'st\.global' "$OUT/folded.ptx"
// build: if grep -E 'ld\.const|(div|rem)\.[su]' "$OUT/folded.ptx"; then exit 1; fi
// build: $NVCC folded.cu -o "$OUT/program"
// A baked const object is a literal to the compiler: the loops unroll and the divisions go.
#include "expect.cuh"

struct Grid {
  int width, height;
  explicit Grid(int level) : width(3 << level), height(2 << level) {}
  __device__ int at(int x, int y) const { return (y + height) % height * width + (x + width) % width; }
};

struct Gaussian {
  int radius;
  float weights[9];
  explicit Gaussian(float sigma) : radius(int(std::ceil(2 * sigma))), weights{} {
    float total = 0;
    for (int i = -radius; i <= radius; ++i)
      total += weights[i + radius] = std::exp(-i * i / (2 * sigma * sigma));
    for (float& weight : weights) weight /= total;
  }
};

__constant__ const Grid grid(10);
__constant__ const Gaussian gaussian(1.0f);

extern "C" __global__ void blur(const float* in, float* out) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = cell % grid.width, y = cell / grid.width, radius = gaussian.radius;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      sum += gaussian.weights[dy + radius] * gaussian.weights[dx + radius] * in[grid.at(x + dx, y + dy)];
  out[cell] = sum;
}

int main() {
  const int cells = grid.width * grid.height;
  float *in, *out;
  CHECK(cudaMallocManaged(&in, cells * sizeof(float)));
  CHECK(cudaMallocManaged(&out, cells * sizeof(float)));
  for (int i = 0; i < cells; ++i) in[i] = i == 0;
  blur<<<cells / 256, 256>>>(in, out);
  CHECK(cudaDeviceSynchronize());
  assert(close_to(out[cells - 1], gaussian.weights[1] * gaussian.weights[1]) && out[3] == 0);
}

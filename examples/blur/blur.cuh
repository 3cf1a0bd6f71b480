// A Gaussian blur on a grid that wraps around.
#pragma once

#include <cmath>

struct Grid {
  int width, height;

  explicit Grid(int level) : width(3 << level), height(2 << level) {}
};

struct Gaussian {
  int radius;
  float weights[9] = {};

  explicit Gaussian(float sigma) : radius(static_cast<int>(std::ceil(2 * sigma))) {
    float total = 0;
    for (int i = -radius; i <= radius; ++i)
      total += weights[i + radius] = std::exp(-i * i / (2 * sigma * sigma));
    for (float& weight : weights) weight /= total;
  }
};

/// Computes the calling thread's cell.
template <class AnyGrid, class Filter>
__device__ void blur_cell(const AnyGrid& grid, const Filter& filter, const float* in, float* out) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = cell % grid.width, y = cell / grid.width, radius = filter.radius;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const int row = (y + dy + grid.height) % grid.height;
      const int column = (x + dx + grid.width) % grid.width;
      sum +=
          filter.weights[dy + radius] * filter.weights[dx + radius] * in[row * grid.width + column];
    }
  }
  out[cell] = sum;
}

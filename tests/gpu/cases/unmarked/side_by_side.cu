// The compiler would put each of these where the one before it ends.
// flags: -O2
#include <iterator>
#include <utility>

#include "expect.cuh"

struct Grid {
  static float cells[64];
};
float Grid::cells[64];

int steps;
float front[64], back[64];
float *from = front, *to = back;
static struct Range {
  const float *first, *last;
} range{Grid::cells, std::end(Grid::cells)};

__global__ void step() {
  for (int i = 0; i < steps; ++i) to[i] = from[i] + range.last[-1] + *range.first;
}

int main() {
  steps = 2;
  Grid::cells[63] = 3;
  RUN(step);
  std::swap(from, to);
  range = {back, std::end(back)};
  back[63] = 10;
  RUN(step);
  SAME(back[1], 3);
  SAME(front[1], 16);
}

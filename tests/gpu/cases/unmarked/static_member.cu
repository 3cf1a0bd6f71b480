// nvcc has words of its own for this use, by which the wrapper must know to look at the file.
#include "expect.cuh"

struct Grid {
  static inline float spacing = 2;
};

__global__ void check() { SAME(Grid::spacing, 2); }

int main() { RUN(check); }

#include "expect.cuh"
#include "shared.h"

__device__ const Material* by_tag(int tag) {
  ++calls;
  return &materials[tag - 7];
}

static float width = 3;
template <int Dimensions>
__device__ float spacing() { return Dimensions * width; }
template __device__ float spacing<2>();

__global__ void check_cells() {
  SAME(mesh.cells[1] + the_grid().counts[0], 14);
  SAME(take(), 11);
}
void check_other() { RUN(check_cells); }

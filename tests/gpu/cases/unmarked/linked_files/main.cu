// The device linker keeps one file's version of each inline function, and under -G it is called.
// flags: -rdc=true -G
#include "expect.cuh"
#include "shared.h"

int calls;
static float taps[2] = {1, 2};

__global__ void child(float* tap) { *tap *= 3; }

__global__ void check_points() {
  SAME(mesh.points[1] + the_grid().widths[0], 7);
  ++calls;
  SAME(by_tag(9) - materials, 2);
  SAME(spacing<2>(), 6);
  SAME(take(), 10);
  child<<<1, 1>>>(taps + 1);
}

int main() {
  mesh = {new float[2]{1, 2}, new int[2]{7, 8}};
  grid = {new float[1]{5}, new int[1]{6}};
  RUN(check_points);
  check_other();
  SAME(calls, 2);
  SAME(taps[1], 6);
}

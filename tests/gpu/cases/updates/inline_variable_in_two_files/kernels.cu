// No host code here uses a variable, so this file is not rewritten.
#include "expect.cuh"
#include "shared.h"

__device__ Stats all_stats;

__global__ void advance(float expected_dt) {
  SAME(dt, expected_dt);
  ++steps, ++all_stats.hits;
}
void step(float expected_dt) { RUN(advance, expected_dt); }
void set_dt(float value) { CHECK(cudaMemcpyToSymbol(dt, &value, sizeof value)); }

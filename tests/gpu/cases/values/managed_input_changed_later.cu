// A device-only constructor reads managed memory, which main changes before the first launch.
#include "expect.cuh"

float* make_samples() {
  float* made;
  CHECK(cudaMallocManaged(&made, 2 * sizeof(float)));
  made[0] = 1, made[1] = 2;
  return made;
}

float* samples = make_samples();

struct Baseline {
  float sum;
  __device__ explicit Baseline(const float* values) : sum(values[0] + values[1]) {}
};

__device__ Baseline baseline(samples);

__global__ void expect() { SAME(baseline.sum, 3); }

int main() {
  samples[0] = 100;
  RUN(expect);
}

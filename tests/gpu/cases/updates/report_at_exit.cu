// A global's destructor reports a counter.
#include "expect.cuh"

__device__ int rays;

struct Report {
  ~Report() { SAME(rays, 5); }
} report;

__global__ void trace() { rays += 5; }

int main() { RUN(trace); }

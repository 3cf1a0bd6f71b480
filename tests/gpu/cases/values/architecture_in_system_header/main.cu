// flags: -isystem vendor
// What differs between the passes lies in a library that CMake would pass with -isystem.
#include <tuning.h>

#include "expect.cuh"

struct Plan {
  int lanes;
  __host__ __device__ Plan() : lanes(native_lanes()) {}
};

__constant__ Plan plan;

__global__ void expect() { SAME(plan.lanes, Plan().lanes); }

int main() { RUN(expect); }

// What differs between the passes is reached by a virtual call.
#include "expect.cuh"

struct Policy {
  __host__ __device__ virtual int lanes() const = 0;
};

struct Native : Policy {
  __host__ __device__ int lanes() const override {
#ifdef __CUDA_ARCH__
    return 32;
#else
    return 1;
#endif
  }
};

struct Plan {
  int lanes;
  __host__ __device__ explicit Plan(const Policy& policy) : lanes(policy.lanes()) {}
};

__constant__ Plan plan{Native()};

__global__ void expect() { SAME(plan.lanes, Plan(Native()).lanes); }

int main() { RUN(expect); }

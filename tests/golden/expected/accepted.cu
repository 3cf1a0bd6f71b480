// cuctor-fixture: -- -I%S
// nvcc accepts all of this, so it comes out unchanged.
#include "expect.cuh"

struct Empty {
  int value;
  __host__ __device__ Empty() {}
};
struct Complete {
  int value = 1;
};
struct Literal {
  int value;
  __host__ __device__ constexpr Literal(int value = 0) : value(value) {}
};

__constant__ Empty empty[2];
__constant__ Complete complete;
__constant__ Literal literal(2);
__device__ const Literal* pointer = &literal;
Twice on_host(3);

__global__ void check() { assert(empty[1].value == 0 && complete.value + pointer->value == 3); }

int main() { RUN(check); }

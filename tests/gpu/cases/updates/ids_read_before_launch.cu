// Device-only constructors count themselves, and main reads the count before any launch.
#include "expect.cuh"

__device__ int next_id;

struct Emitter {
  int id;
  __device__ Emitter() : id(next_id++) {}
};

__device__ Emitter first, second;

__global__ void expect() { SAME(second.id, 1); }

int main() {
  SAME(next_id, 2);
  RUN(expect);
}

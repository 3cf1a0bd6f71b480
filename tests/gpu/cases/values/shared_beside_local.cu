// Only the constructor sets a shared object's member, but a local of its class is assigned to.
#include "expect.cuh"

struct Limits {
  int most;
  __device__ Limits() : most(100) {}
};

__global__ void expect(int wanted) {
  __shared__ Limits of_block;
  __syncthreads();
  Limits own;
  own.most = wanted;
  SAME(own.most + of_block.most, 140);
}

int main() { RUN(expect, 40); }

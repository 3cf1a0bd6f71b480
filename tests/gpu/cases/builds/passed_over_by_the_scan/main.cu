// No word of this file shows its device variable, and nvcc's dry run is of no use under -t2.
// flags: -t2 -w -isystem system
#include "expect.cuh"

#define IN(space) __##space##__

IN(device) int level = 1;

__global__ void raise_to(int* value, int least);
__global__ void check() { SAME(level, 7); }

int main() {
  int* value = nullptr;
  CHECK(cudaMallocManaged(&value, sizeof(int)));
  *value = -1;
  RUN(raise_to, value, 7);
  level = *value;
  RUN(check);
}

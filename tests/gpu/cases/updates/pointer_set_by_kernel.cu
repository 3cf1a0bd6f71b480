// The host reads one object through a pointer that a kernel stored in another.
#include "expect.cuh"

struct Item {
  int key, score;
};

__device__ Item items[4];
__device__ Item* best;

__global__ void search() {
  for (int i = 0; i < 4; ++i) items[i] = {i, 10 * i};
  best = &items[3];
}

int main() {
  RUN(search);
  SAME(best->score, 30);
}

// The linker keeps the `stats` of main.cu, which holds its result across no launch.
#include "expect.cuh"
#include "shared.h"

static __device__ int cells[2] = {1, 2};
__constant__ View view(cells);
int first_cell() { return cells[0]; }

void count() {
  Stats& held = stats();
  step(3);
  SAME(held.hits, 4);
}

// flags: -rdc=true
#include "expect.cuh"
#include "shared.h"

__global__ void add_cells() { view.cells[0] += view.cells[1]; }

int main() {
  step(1);
  dt = 2;
  step(2);
  set_dt(3);
  step(3);
  SAME(dt + steps, 11);
  SAME(stats().hits, 3);
  count();

  RUN(add_cells);
  SAME(first_cell(), 3);
  view.cells[1] = 5;
  RUN(add_cells);
  SAME(view.cells[0], 8);
}

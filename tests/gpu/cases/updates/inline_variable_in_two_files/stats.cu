// The linker keeps the `stats` of main.cu, which holds its result across no launch.
#include "expect.cuh"
#include "shared.h"

void count() {
  Stats& held = stats();
  step(3);
  SAME(held.hits, 4);
}

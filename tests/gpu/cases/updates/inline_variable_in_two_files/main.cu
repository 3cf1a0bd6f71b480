// flags: -rdc=true
#include "expect.cuh"
#include "shared.h"

int main() {
  step(1);
  dt = 2;
  step(2);
  set_dt(3);
  step(3);
  SAME(dt + steps, 11);
  SAME(stats().hits, 3);
  count();
}

// flags: -rdc=true
// Both sides read a constant table that another file defines.
#include "table.h"

__global__ void expect() { SAME(weights[2], 3); }

int main() {
  SAME(weights[1], 2);
  RUN(expect);
}

// aborts: 'counter': it may be written, and 2 separately compiled files
// Without -rdc each file has a symbol for an inline object, also for one that the device builds.
#include "counter.h"
#include "expect.cuh"

__global__ void expect() { SAME(counter.value, 2); }

int main() {
  count();
  RUN(expect);
}

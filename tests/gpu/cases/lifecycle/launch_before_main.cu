// A host global launches a kernel; an object declared after it still arrives.
#include "gain.cuh"

struct WarmUp {
  WarmUp() { RUN(expect_gain, 42); }
} warm_up;

__constant__ Gain later(5);

__global__ void expect_later() { assert(later.value == 10); }

int main() { RUN(expect_later); }

// main stores a counter's first value again, after a device-only constructor has changed it.
#include "expect.cuh"

__device__ int used;

struct Pool {
  int start;
  __device__ explicit Pool(int size) : start(used) { used += size; }
};

__device__ Pool pool(16);

__global__ void expect() { SAME(used + pool.start, 0); }

int main() {
  used = 0;
  RUN(expect);
}

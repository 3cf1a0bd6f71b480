// A function template writes and reads a variable template.
#include "expect.cuh"

template <class T>
__device__ T total;

template <class T>
void reset(T value) {
  total<T> = value;
}

__global__ void step() { total<int> += 2; }

int main() {
  reset(1);
  RUN(step);
  SAME(total<int>, 3);
}

// nvcc alone takes these calls, and drops them.
#include <cuda/std/numeric>
#include <functional>

#include "expect.cuh"

__global__ void check(int middle) {
  const int values[] = {2, middle, 5};
  SAME(cuda::std::accumulate(values, values + 3, 0, std::plus<int>()), 16);
}

int main() { RUN(check, 9); }

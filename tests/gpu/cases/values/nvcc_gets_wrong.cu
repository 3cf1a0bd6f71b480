// nvcc compiles this file, and skips constructors. Add nothing that it would refuse.
#include "expect.cuh"

// nvcc compiles this without a word, and constructs only the first row.
namespace rows_after_the_first {
struct Cell {
  int value;
  __host__ __device__ constexpr Cell() : value(7) {}
};

__constant__ Cell grid[3][2];

__global__ void expect(int row) { SAME(grid[row][1].value, 7); }

void run() { RUN(expect, 2); }
}  // namespace rows_after_the_first

// The kernel reads a member that only the constructor sets, so with nvcc alone it reads garbage.
namespace shared_never_assigned {
struct Tally {
  int sum;
  __device__ Tally() : sum(100) {}
  __device__ void add(int n) { atomicAdd(&sum, n); }
};

__global__ void count() {
  __shared__ Tally tally;
  tally.add(1);
  __syncthreads();
  SAME(tally.sum, 100 + blockDim.x);
}

void run() {
  count<<<4, 64>>>();
  CHECK(cudaDeviceSynchronize());
}
}  // namespace shared_never_assigned

int main() {
  rows_after_the_first::run();
  shared_never_assigned::run();
}

// nvcc takes a mark that follows a class's body for the variable's.
#include "expect.cuh"

// clang-format off
struct Plain { float value; } __constant__ plain;
struct Built { int value; Built(int value) : value(value) {} } __constant__ one(1), two(2);
struct Wide { int value; Wide() : value(3) {} } __align__(32) __device__ wide[2];
enum Mode { idle, busy } __device__ mode;
static Plain unmarked{5};

template <class T>
__global__ void check() {
  union { T first, last; } __shared__ cell;
  if (threadIdx.x == 0) cell.first = 6;
  __syncthreads();
  SAME(cell.first, 6);
  SAME(plain.value + unmarked.value, 9);
  SAME(one.value * 10 + two.value, 12);
  SAME(wide[1].value, 3);
  SAME(alignof(Wide), 32);
  mode = busy;
}
// clang-format on

int main() {
  const Plain value{4};
  CHECK(cudaMemcpyToSymbol(plain, &value, sizeof value));
  RUN(check<int>);
  SAME(int{mode}, int{busy});
}

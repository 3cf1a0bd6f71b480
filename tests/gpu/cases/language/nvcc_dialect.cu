// flags: --extended-lambda -DWIDTH=3,HEIGHT=4 -Xcompiler -DDEPTH=5
// Code and flags that nvcc takes and Clang, left to itself, does not.
#include "expect.cuh"

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 12
struct Extent {
  int cells;
  Extent() : cells(max(WIDTH, HEIGHT) * DEPTH) {}
};
__constant__ Extent extent;
#endif

template <class F>
__global__ void call(F f) { f(); }

int main() {
  auto check = [] __device__ { assert(extent.cells == 20); };
  RUN(call, check);
}

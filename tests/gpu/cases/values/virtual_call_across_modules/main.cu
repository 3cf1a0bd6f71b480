// aborts: 'view.shape' leads to a vtable or a function pointer that only another file's kernels
// Without -rdc, the vtable in another file's object is of no use to this file's kernels.
#include "expect.cuh"
#include "shape.h"

struct View {
  const Shape* shape = first_shape();
};

__device__ View view;

__global__ void expect() { SAME(view.shape->sides(), 4); }

int main() { RUN(expect); }

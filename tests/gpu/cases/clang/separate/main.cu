// Under -fgpu-rdc, host code reaches objects and constants that another file defines.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I../.. -fgpu-rdc main.cu shapes.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include "expect.cuh"
#include "shapes.cuh"

__global__ void check(int area) {
  SAME(square.area(), area);
  SAME(corners_of(area % 2), corners[area % 2] * square.side);
}

int main(int argc, char**) {
  RUN(check, 9);
  square.side = sides[argc];
  RUN(check, 25);
}

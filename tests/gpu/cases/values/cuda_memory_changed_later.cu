// aborts: 'copy': its constructor may use memory from CUDA, which has changed
// In a later context, an init kernel would see what main has written to pinned memory.
#include <cuctor/cuctor.h>

#include "expect.cuh"

struct Source {
  int* value;
  Source() {
    CHECK(cudaMallocHost(&value, sizeof *value));
    *value = 1;
  }
};

__constant__ Source source;

struct Copy {
  int value;
  __device__ Copy() : value(*source.value) {}
};

__device__ Copy copy;

__global__ void expect() { SAME(copy.value, 1); }

int main() {
  CHECK(cuctor::finalize());
  RUN(expect);
  *source.value = 2;
  RUN(expect);
  CHECK(cuctor::finalize());
  RUN(expect);
}

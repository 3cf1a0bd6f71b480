// A kernel publishes an object's address, and only another file's kernel reads its members.
#include "expect.cuh"
#include "mesh.h"

__device__ Mesh mesh;

__global__ void publish(const Mesh** slot) { *slot = &mesh; }

int main() {
  const Mesh** slot;
  CHECK(cudaMalloc(&slot, sizeof *slot));
  RUN(publish, slot);
  render(slot);
}

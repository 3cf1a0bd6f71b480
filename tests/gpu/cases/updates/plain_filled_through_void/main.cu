// A plain object is filled by a function that takes bytes, as MPI_Bcast does.
#include "expect.cuh"

struct Params {
  int cells, steps;
};

__constant__ Params params;

void broadcast(void* buffer, size_t size);

__global__ void expect() { SAME(params.cells, 64); }

int main() {
  broadcast(&params, sizeof params);
  RUN(expect);
}

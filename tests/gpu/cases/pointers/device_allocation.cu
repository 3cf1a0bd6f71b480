// A pointer that the constructor got from cudaMalloc is already right.
#include "expect.cuh"

struct Table {
  float* values;
  Table(float first) {
    CHECK(cudaMalloc(&values, sizeof first));
    CHECK(cudaMemcpy(values, &first, sizeof first, cudaMemcpyHostToDevice));
  }
};

__constant__ Table table(6);

__global__ void check() { assert(table.values[0] == 6); }

int main() { RUN(check); }

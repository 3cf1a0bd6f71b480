// build: $NVCC -rdc=true kernel.cu main.cpp symbol_calls.cpp -o "$OUT/program"
#include "shared.h"

__constant__ Params params;
__device__ int steps;
__device__ Stats stats;
__device__ int by_hand = 7;

__global__ void advance() {
  ++steps;
  ++by_hand;
  stats.hits += params.cells;
  totals.hits += 10;
}

void step() { advance<<<1, 1>>>(); }

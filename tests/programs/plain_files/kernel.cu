// Compiled by nvcc alone, so only the link can tell that host code uses these variables.
#include "stand_in.h"

__attribute__((visibility("default"))) __constant__ int stride;
__attribute__((visibility("default"))) __device__ int total;

__global__ void add() { total += stride; }

void launch() {
  stand_in::emulate(add, [] {
    *static_cast<int*>(stand_in::symbol(&total)) += *static_cast<int*>(stand_in::symbol(&stride));
  });
  add<<<1, 1>>>();
}

// nvcc compiles this file as it is.
#include <cstdio>

#include "declares.h"
#include "probe.cuh"

extern __constant__ Probe probe;

__global__ void read_from_here(int* out) { *out = probe.value; }

int main() { std::printf("%d\n", read_separable()); }

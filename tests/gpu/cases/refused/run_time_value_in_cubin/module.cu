// refused: seed
// build: $NVCC -cubin module.cu -o "$OUT/module.cubin"
// A cubin has no host code to upload with, and this value cannot be baked.
#include "expect.cuh"

__constant__ int seed = std::getenv("SEED") != nullptr;

extern "C" __global__ void read_seed(int* out) { *out = seed; }

// Prints what the host constructed, which takes no GPU, and a value from each other file.
#include <cstdio>

#include "gain.cuh"
#include "offset.h"

int plain();

__global__ void copy_gain(int* out) { *out = gain.value; }

int main(int argc, char**) {
  if (argc > 1) copy_gain<<<1, 1>>>(nullptr);
  std::printf("%d %d %d\n", gain.value, offset, plain());
}

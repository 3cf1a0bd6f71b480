// A plain C++ file defines, constructs, writes and reads the globals that a kernel uses.
// build: $NVCC kernel.cu main.cpp -o "$OUT/program"
#include "expect.cuh"
#include "settings.h"

__global__ void add() {
  result = 0;
  for (const auto& [name, value] : options) result += scale * value * int(name.size());
}

void run() { RUN(add); }

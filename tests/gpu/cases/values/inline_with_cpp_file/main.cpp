// build: $NVCC -rdc=true kernel.cu main.cpp -o "$OUT/program"
// An inline object in a header that a plain C++ file includes too is built and destroyed once.
#include "params.h"

int main() {
  check_in_kernel();
  return times_built != 1;
}

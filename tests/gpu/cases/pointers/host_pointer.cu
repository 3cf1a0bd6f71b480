// aborts: lookup.values
// Host memory of unknown extent cannot follow: the program stops and names the
// field before any kernel reads it.
#include "expect.cuh"

void* (*volatile allocate)(size_t, size_t) = std::calloc;

struct Lookup {
  float* values;
  Lookup() : values(static_cast<float*>(allocate(8, sizeof(float)))) {}
};

__constant__ Lookup lookup;

__global__ void check() { assert(lookup.values[0] == 0); }

int main() { RUN(check); }

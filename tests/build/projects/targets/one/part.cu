#include "probe.cuh"

static __constant__ Probe probe(VALUE);

static __global__ void copy_value(int* out) { *out = probe.value; }

int read_two();

// The launch is there to be linked, not run.
extern "C" int READ(int* out) {
  if (out) copy_value<<<1, 1>>>(out);
#ifdef WITH_TWO
  return read_probe(probe) + read_two();
#else
  return read_probe(probe);
#endif
}

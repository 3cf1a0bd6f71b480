#include "probe.cuh"

static __constant__ Probe probe(PER_SOURCE + PER_SOURCE_OPTION + FLAG);

int read_two() { return read_probe(probe); }

#include "declares.h"
#include "probe.cuh"

#ifdef __CUDACC_RDC__
__constant__ Probe probe(50);
#endif

int read_separable() { return read_probe(probe); }

#include "expect.cuh"
#include "total.h"

__global__ void add_one() { total<float> += 1; }
void add() { RUN(add_one); }

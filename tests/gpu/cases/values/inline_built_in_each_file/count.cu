#include "counter.h"

__global__ void add() { ++counter.value; }

void count() { add<<<1, 1>>>(); }

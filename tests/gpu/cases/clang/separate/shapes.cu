#include "shapes.cuh"

__constant__ Square square(3);
__constant__ const int sides[2] = {4, 5};

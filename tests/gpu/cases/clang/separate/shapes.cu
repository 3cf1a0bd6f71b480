#include "shapes.cuh"

__constant__ Square square(3);
__constant__ const int sides[2] = {4, 5};

const int corners[2] = {3, 4};
__device__ int corners_of(int shape) { return corners[shape] * square.side; }

#include "expect.cuh"

__device__ int front[2] = {1, 2};
__device__ int back[2] = {3, 4};
__device__ int* active = front;

__global__ void expect(int first) { SAME(active[0], first); }

void check(int first) { RUN(expect, first); }

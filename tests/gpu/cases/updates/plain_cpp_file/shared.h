#pragma once
#include <cuda_runtime.h>

struct Params {
  int cells;
};

struct Stats {
  int hits;
  Stats() : hits(1) {}
};

extern __constant__ Params params;
extern __device__ int steps;
extern __device__ Stats stats;
inline __device__ Stats totals;
extern __device__ int by_hand;

void step();
int read_by_hand();

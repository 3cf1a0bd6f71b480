#pragma once

inline __constant__ float dt = 1;
inline __device__ int steps = 5;

struct Stats {
  int hits;
};
extern __device__ Stats all_stats;
inline Stats& stats() { return all_stats; }

void step(float expected_dt);
void set_dt(float value);
void count();

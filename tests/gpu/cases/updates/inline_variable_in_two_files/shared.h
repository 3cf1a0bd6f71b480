#pragma once

inline __constant__ float dt = 1;
inline __device__ int steps = 5;

struct Stats {
  int hits;
};
extern __device__ Stats all_stats;
inline Stats& stats() { return all_stats; }

struct View {
  int* cells;
  explicit View(int* cells) : cells(cells) {}
};
extern __constant__ View view;
int first_cell();

void step(float expected_dt);
void set_dt(float value);
void count();

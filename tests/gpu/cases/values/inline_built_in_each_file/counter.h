#pragma once

struct Counter {
  int value;
  __device__ Counter() : value(1) {}
};

inline __device__ Counter counter;

void count();

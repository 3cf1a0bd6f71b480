#pragma once

struct Square {
  int side;
  Square(int s) : side(s) {}
  __host__ __device__ virtual int area() const { return side * side; }
};

extern __constant__ Square square;
extern __constant__ const int sides[2];

extern const int corners[2];
__device__ int corners_of(int shape);

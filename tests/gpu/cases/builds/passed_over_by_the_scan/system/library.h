#pragma once
#include <algorithm>

template <class T>
__host__ __device__ T larger(T a, T b) {
  return std::max(a, b);
}

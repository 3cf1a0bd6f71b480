#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

/// The median of 21 runs of 20 launches, in microseconds for one. The output follows the input.
inline float time_of(void (*kernel)(const float*, float*), float* in, int cells) {
  constexpr int launches = 20;
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(21);
  for (float& time : times) {
    check(cudaEventRecord(start));
    for (int i = 0; i < launches; ++i) kernel<<<cells / 256, 256>>>(in, in + cells);
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  std::sort(times.begin(), times.end());
  return 1000 * times[times.size() / 2] / launches;
}

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "benchmark.h"

namespace benchmark {
namespace {

void print(const char* label, std::vector<double> samples, double scale, const char* unit) {
  std::sort(samples.begin(), samples.end());
  const auto quartile = [&](std::size_t n) {
    return scale * samples[(samples.size() - 1) * n / 4];
  };
  std::printf("  %-8s %9.3f %-2s (%.3f to %.3f)\n", label, quartile(2), unit, quartile(1),
              quartile(3));
}

}  // namespace

void measure(const char* name, int rounds, double scale, const char* unit, const Round& round) {
  std::vector<double> samples(rounds);
  std::generate(samples.begin(), samples.end(), round);
  std::printf("%s\n", name);
  print("cuctor", samples, scale, unit);
}

void compare(const char* name, int rounds, double scale, const char* unit, const Round& by_cuctor,
             const Round& by_hand) {
  std::vector<double> ours(rounds);
  std::vector<double> theirs(rounds);
  std::vector<double> ratios(rounds);
  for (int i = 0; i != rounds; ++i) {
    if (i % 2 == 0) theirs[i] = by_hand();
    ours[i] = by_cuctor();
    if (i % 2 != 0) theirs[i] = by_hand();
    ratios[i] = ours[i] / theirs[i];
  }
  std::printf("%s\n", name);
  print("cuctor", ours, scale, unit);
  print("by hand", theirs, scale, unit);
  print("ratio", ratios, 1, "");
}

void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

}  // namespace benchmark

int main() {
  cudaDeviceProp device{};
  benchmark::require(cudaGetDeviceProperties(&device, 0));
  std::printf("%s; medians, with the first and third quartiles\n", device.name);
  benchmark::measure_launches();
  benchmark::measure_updates();
  benchmark::measure_first_upload();
  benchmark::measure_host_costs();
  benchmark::measure_deep_copy();
  benchmark::measure_parallel_construction();
}

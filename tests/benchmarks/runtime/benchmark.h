// Measures the runtime against hand-written code, in alternating rounds of one run.
#pragma once

#include <driver_types.h>

#include <chrono>
#include <functional>

namespace benchmark {

/// Runs one round, and returns the seconds that its measured part took.
using Round = std::function<double()>;

template <class Action>
double seconds_of(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Prints the median and quartiles of `round`, in units of which a second has `scale`.
void measure(const char* name, int rounds, double scale, const char* unit, const Round& round);

/// Prints them for both, and for the ratio within each pair of rounds.
void compare(const char* name, int rounds, double scale, const char* unit, const Round& by_cuctor,
             const Round& by_hand);

/// Exits unless `error` is cudaSuccess.
void require(cudaError_t error);

void measure_launches();
void measure_first_upload();
void measure_deep_copy();
void measure_parallel_construction();

}  // namespace benchmark

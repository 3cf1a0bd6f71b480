// Measures the runtime against hand-written code, in alternating rounds of one run.
#pragma once

#include <driver_types.h>
#include <vector_types.h>

#include <chrono>
#include <functional>
#include <string>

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

using Launch = cudaError_t (*)(const void*, dim3, dim3, void**, std::size_t, cudaStream_t);

/// The function that a program without cuctor calls.
cudaError_t launch_by_hand(const void*, dim3, dim3, void**, std::size_t,
                           cudaStream_t) __asm__("__real_cudaLaunchKernel");

/// Compares launches of an empty kernel that may reach every object, of which none has changed.
void compare_launches(const std::string& name, const void* kernel);

/// Exits unless `error` is cudaSuccess.
void require(cudaError_t error);

void measure_launches();
void measure_updates();
void measure_host_costs();
void measure_first_upload();
void measure_deep_copy();
void measure_parallel_construction();

}  // namespace benchmark

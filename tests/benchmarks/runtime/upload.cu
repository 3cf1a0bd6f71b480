#define CUCTOR_GENERATED 3
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>

#include <deque>
#include <utility>
#include <vector>

#include "benchmark.h"

extern "C" cudaError_t __real_cudaMemcpyToSymbol(const void*, const void*, size_t, size_t,
                                                 cudaMemcpyKind);

namespace benchmark {

using namespace cuctor;

template <int Index>
__constant__ Storage<float4> color;

namespace {

__global__ void reach_colors() {}

template <int... Index>
std::vector<void*> list_twins(std::integer_sequence<int, Index...>) {
  return {&color<Index>...};
}

/// Both sides pay for loading the module, and neither for creating the context.
template <class Upload>
double time_in_fresh_context(Upload upload) {
  require(cudaDeviceReset());
  require(cudaFree(nullptr));
  return seconds_of(upload);
}

}  // namespace

void measure_first_upload() {
  const std::vector<void*> twins = list_twins(std::make_integer_sequence<int, 1000>());
  std::deque<Object> objects;
  for (void* twin : twins) {
    objects.emplace_back(built_on_host<float4>({"color", __FILE__, __LINE__}, Memory::constant,
                                               twin,
                                               [](void* at) { ::new (at) float4{1, 2, 3, 4}; }));
  }
  const EndOfConstruction end;
  compare_launches("1,000 objects", reinterpret_cast<void*>(reach_colors));
  const auto by_cuctor = [] { require(cuctor::initialize()); };
  const auto by_hand = [&] {
    for (const void* twin : twins) {
      require(__real_cudaMemcpyToSymbol(twin, twin, sizeof(float4), 0, cudaMemcpyHostToDevice));
    }
  };
  compare(
      "First upload of 1,000 objects", 5, 1e3, "ms",
      [&] { return time_in_fresh_context(by_cuctor); },
      [&] { return time_in_fresh_context(by_hand); });
}

}  // namespace benchmark

#define CUCTOR_GENERATED 3
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>
#include <curand_kernel.h>

#include "benchmark.h"

namespace benchmark {
namespace {

using namespace cuctor;

constexpr int count = 1'000'000;
using States = curandState[count];

__device__ Storage<States> states;

__global__ void construct_states(void* array) {
  if (auto* state = static_cast<curandState*>(element_of_thread<States>(array))) {
    curand_init(1234, state - states.object(), 0, state);
  }
}

__global__ void set_up_by_hand() {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) curand_init(1234, index, 0, &states.object()[index]);
}

double time_construction() {
  const Object object(built_on_device<States>({"states", __FILE__, __LINE__}, Memory::device,
                                              &states, construct_states)
                          .in_parallel(count));
  const EndOfConstruction end;
  return seconds_of([] { require(cuctor::initialize()); });
}

double time_set_up_kernel() {
  return seconds_of([] {
    set_up_by_hand<<<(count + 255) / 256, 256>>>();
    require(cudaDeviceSynchronize());
  });
}

}  // namespace

void measure_parallel_construction() {
  compare("A million cuRAND states", 5, 1e3, "ms", time_construction, time_set_up_kernel);
}

}  // namespace benchmark

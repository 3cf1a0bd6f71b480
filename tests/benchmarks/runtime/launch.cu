#define CUCTOR_GENERATED 3
#include <cuctor/generated.h>

#include "benchmark.h"

namespace benchmark {
namespace {

using namespace cuctor;

__constant__ Storage<int> gain;
__global__ void reach_gain() {}

double time_launch(Launch launch, const void* kernel, cudaStream_t stream) {
  constexpr int count = 200;
  require(cudaDeviceSynchronize());
  const double seconds = seconds_of([&] {
    for (int i = 0; i != count; ++i) require(launch(kernel, 1, 1, nullptr, 0, stream));
  });
  return seconds / count;
}

}  // namespace

void compare_launches(const std::string& name, const void* kernel) {
  cudaStream_t created = nullptr;
  require(cudaStreamCreate(&created));
  for (cudaStream_t stream : {cudaStream_t{}, created}) {
    const std::string where = stream != nullptr ? ", created stream" : ", default stream";
    compare(("A launch with nothing changed, beside " + name + where).c_str(), 1001, 1e6, "us",
            [&] { return time_launch(cudaLaunchKernel, kernel, stream); },
            [&] { return time_launch(launch_by_hand, kernel, stream); });
  }
  require(cudaStreamDestroy(created));
}

void measure_launches() {
  const Object object(built_on_host<int>({"gain", __FILE__, __LINE__}, Memory::constant, &gain,
                                         [](void* at) { ::new (at) int(42); }));
  const EndOfConstruction end;
  compare_launches("1 object", reinterpret_cast<void*>(reach_gain));
}

}  // namespace benchmark

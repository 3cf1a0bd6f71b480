#define CUCTOR_GENERATED 2
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "benchmark.h"
#include "process/lifecycle.h"

/// The function that a program without cuctor calls.
extern "C" cudaError_t __real_cudaLaunchKernel(const void*, dim3, dim3, void**, size_t,
                                               cudaStream_t);

namespace benchmark {
namespace {

using namespace cuctor;
using Launch = decltype(&__real_cudaLaunchKernel);

__constant__ Storage<int> gain;
__global__ void do_nothing() {}

template <class Function>
Function* find_in_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

/// The least that any check must do, since a context can be replaced behind the program's back.
cudaError_t launch_after_asking(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                size_t shared, cudaStream_t stream) {
  static const auto get_stream_context =
      find_in_driver<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx");
  static const auto get_context_id = find_in_driver<decltype(cuCtxGetId)>("cuCtxGetId");
  CUcontext context = nullptr;
  unsigned long long id = 0;
  if (stream != nullptr) get_stream_context(stream, &context);
  get_context_id(context, &id);
  return __real_cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

double time_launch(Launch launch, cudaStream_t stream) {
  constexpr int count = 200;
  require(cudaDeviceSynchronize());
  const double seconds = seconds_of([&] {
    for (int i = 0; i != count; ++i) {
      require(launch(reinterpret_cast<void*>(do_nothing), 1, 1, nullptr, 0, stream));
    }
  });
  return seconds / count;
}

/// The median over threads that all run at once, each with a stream of its own if `in_streams`.
double time_check(int thread_count, bool in_streams) {
  constexpr int count = 200'000;
  std::atomic<int> waiting{thread_count};
  std::vector<double> seconds(thread_count);
  std::vector<std::thread> threads;
  for (double& result : seconds) {
    threads.emplace_back([&] {
      cudaStream_t stream = nullptr;
      if (in_streams) require(cudaStreamCreate(&stream));
      require(cuctor::detail::before_use(stream));
      for (--waiting; waiting != 0;) std::this_thread::yield();
      result = seconds_of([&] {
        for (int i = 0; i != count; ++i) cuctor::detail::before_use(stream);
      });
      if (in_streams) require(cudaStreamDestroy(stream));
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::sort(seconds.begin(), seconds.end());
  return seconds[thread_count / 2] / count;
}

}  // namespace

void measure_launches() {
  const Object object(built_on_host<int>({"gain", __FILE__, __LINE__}, Memory::constant, &gain,
                                         [](void* at) { ::new (at) int(42); }));
  const EndOfConstruction end;
  cudaStream_t created = nullptr;
  require(cudaStreamCreate(&created));
  for (cudaStream_t stream : {cudaStream_t{}, created}) {
    const std::string where = stream != nullptr ? ", created stream" : ", default stream";
    for (const int threads : {1, 16}) {
      measure(("The check, " + std::to_string(threads) + " thread(s)" + where).c_str(), 21, 1e9,
              "ns", [&] { return time_check(threads, stream != nullptr); });
    }
    compare(("Launching an empty kernel" + where).c_str(), 2001, 1e6, "us",
            [&] { return time_launch(cudaLaunchKernel, stream); },
            [&] { return time_launch(__real_cudaLaunchKernel, stream); });
    compare(
        "The same, against a launch that first asks for its context's id", 2001, 1e6, "us",
        [&] { return time_launch(cudaLaunchKernel, stream); },
        [&] { return time_launch(launch_after_asking, stream); });
  }
  require(cudaStreamDestroy(created));
}

}  // namespace benchmark

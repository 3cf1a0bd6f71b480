// Each call into CUDA fails in turn.

#include <set>

#include "simulation.h"

namespace fixture {
namespace {

TEST_F(Simulation, NoKernelRunsOnAHalfReadyContextWhicheverCallFails) {
  std::set<std::string> failed_calls;
  for (std::size_t skipped = 0;; ++skipped) {
    SCOPED_TRACE(skipped);
    const Mixed& mixed = define_scene();
    void* result = nullptr;
    cudaStream_t stream = nullptr;
    ASSERT_CUDA(cudaMallocHost(&result, sizeof(int)));
    ASSERT_CUDA(cudaStreamCreate(&stream));
    *static_cast<int*>(result) = -1;

    const char* failed_call = nullptr;
    const std::string output = printed_by([&] {
      stand_in::fail_call(skipped, cudaErrorMemoryAllocation);
      void* arguments[] = {static_cast<void*>(&result)};
      const cudaError_t error =
          cudaLaunchKernel(reinterpret_cast<void*>(read_first), 1, 1, arguments, 0, stream);
      failed_call = stand_in::stop_failing();
      restore_after(failed_call);
      cudaStreamSynchronize(stream);
      EXPECT_EQ(*static_cast<int*>(result), error == cudaSuccess ? 42 : -1);
      for (const SeenFailure& failure : std::exchange(failures, {})) {
        EXPECT_EQ(failure.error, error);
        EXPECT_CONTAINS(failure.message, "scene.cu:" + std::to_string(failure.line) + ": error:");
        EXPECT_CONTAINS(failure.message, "'" + failure.object + "'");
        EXPECT_CONTAINS(failure.message, cudaGetErrorName(error));
      }
      EXPECT_EQ(first_int(), 42);
      EXPECT_EQ(*peek(in_kernel(mixed)->list.data() + 2), 3);
      EXPECT_EQ(*in_kernel(*static_cast<int*>(constant_symbol(23).twin)), 23);
      EXPECT_CUDA(cudaDeviceReset());
    });
    EXPECT_EQ(output, "+a +b -b7 -a7 ") << failed_call;
    destroy_objects();
    if (failed_call == nullptr) break;
    failed_calls.insert(failed_call);
  }
  for (const char* call :
       {"cudaMalloc", "cudaMemcpyToSymbolAsync", "cudaLaunchKernel", "cuPointerGetAttribute"}) {
    EXPECT_EQ(failed_calls.count(call), 1U) << call;
  }
}

TEST_F(Simulation, AUseAfterCudaHasShutDownIsOnlyAnError) {
  define_int("gain", constant_symbol(0), 42);
  end_file();
  std::size_t size = 0;
  stand_in::fail_call(0, cudaErrorCudartUnloading);
  EXPECT_EQ(cudaGetSymbolSize(&size, constant_symbol(0).twin), cudaErrorCudartUnloading);
  restore_after(stand_in::stop_failing());
  EXPECT_TRUE(failures.empty());
}

TEST_F(Simulation, FinalizeAfterAResetAsksNothingOfTheDestroyedContext) {
  define_int("gain", constant_symbol(0), 42);
  end_file();
  ASSERT_CUDA(cuctor::initialize());
  ASSERT_CUDA(cudaDeviceReset());
  const std::size_t questions = count_calls("cuCtxGetId");
  EXPECT_CUDA(cuctor::finalize());
  EXPECT_EQ(count_calls("cuCtxGetId"), questions);
}

TEST_F(Simulation, EachDestructorRunsOnceWhicheverCallOfFinalizeFails) {
  define_scene();
  const std::size_t allocations = stand_in::count_allocations();
  for (std::size_t skipped = 0;; ++skipped) {
    const char* failed_call = nullptr;
    const std::string output = printed_by([&] {
      EXPECT_CUDA(cuctor::initialize());
      stand_in::fail_call(skipped, cudaErrorMemoryAllocation);
      const cudaError_t error = cuctor::finalize();
      failed_call = stand_in::stop_failing();
      restore_after(failed_call);
      failures.clear();
      if (error != cudaSuccess) {
        EXPECT_CUDA(cuctor::finalize());
      }
    });
    EXPECT_EQ(output, "+a +b -b7 -a7 ") << skipped;
    EXPECT_EQ(stand_in::count_allocations(), allocations) << skipped;
    if (failed_call == nullptr) break;
  }
}

}  // namespace
}  // namespace fixture

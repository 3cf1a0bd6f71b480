// The real CUDA runtime, and the tests of what the stand-in does not model.

#include <cuda.h>

#include "fixture.h"

namespace fixture {

bool set_up_cuda() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count != 0;
}

using Concurrency = Runtime;

TEST_F(Concurrency, AnUploadDoesNotWaitForARunningKernel) {
  static constexpr Field fields[] = {Field::vector("", 0, element<int>()), Field::end()};
  void* memory = nullptr;
  ASSERT_CUDA(cudaMallocHost(&memory, sizeof(int)));
  volatile int& flag = *static_cast<int*>(memory);
  flag = 0;
  void* arguments[] = {static_cast<void*>(&memory)};
  ASSERT_CUDA(cudaLaunchKernel(reinterpret_cast<void*>(await_flag), 1, 1, arguments, 0, nullptr));

  define<std::vector<int>>("list", constant_symbol(1), fields, [](auto& x) { x = {1, 2}; });
  end_file();
  EXPECT_CUDA(cuctor::initialize());
  flag = 1;
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(flag, 2);
}

TEST_F(Concurrency, AKernelMayWaitForALaterLaunch) {
  int& gain = define_int("gain", constant_symbol(0), 1);
  end_file();
  const Results results(2);
  int* flag = results.get();
  void* arguments[] = {static_cast<void*>(&flag)};
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams) ASSERT_CUDA(cudaStreamCreate(&stream));
  // Loading a kernel waits for the others.
  *flag = 1;
  ASSERT_CUDA(cudaLaunchKernel(reinterpret_cast<void*>(await_flag), 1, 1, arguments, 0, nullptr));
  first_int();

  write(gain) = 5;
  launch_read_first(&results[1], streams[1]);
  ASSERT_CUDA(cudaDeviceSynchronize());
  *flag = 0;
  write(gain) = 1;
  ASSERT_CUDA(
      cudaLaunchKernel(reinterpret_cast<void*>(await_flag), 1, 1, arguments, 0, streams[0]));
  launch_read_first(flag, streams[1]);
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(*flag, 2);
}

#if CUDA_VERSION >= 12040
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(driver_function(#name, 12040))

using GreenContext = Runtime;

TEST_F(GreenContext, SharesTheObjectsOfThePrimaryContext) {
  int& gain = define_int("gain", constant_symbol(0), 42);
  end_file();
  const int own = 8;
  ASSERT_CUDA(cudaMemcpyToSymbol(constant_symbol(0).twin, &own, sizeof own));

  CUdevResource processors{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  ASSERT_EQ(DRIVER(cuDeviceGetDevResource)(0, &processors, CU_DEV_RESOURCE_TYPE_SM), 0);
  ASSERT_EQ(DRIVER(cuDevResourceGenerateDesc)(&description, &processors, 1), 0);
  ASSERT_EQ(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM), 0);
  ASSERT_EQ(DRIVER(cuCtxFromGreenCtx)(&context, green), 0);
  ASSERT_EQ(DRIVER(cuCtxPushCurrent)(context), 0);
  EXPECT_EQ(first_int(), 8);
  write(gain) += 1;
  EXPECT_EQ(first_int(), 9);
  EXPECT_EQ(DRIVER(cuCtxPopCurrent)(&context), 0);
  EXPECT_EQ(DRIVER(cuGreenCtxDestroy)(green), 0);
}
#endif

}  // namespace fixture

// What only the stand-in can show of updates: failing calls, races, and what waits for what.

#include <stand_in.h>

#include <atomic>
#include <set>
#include <thread>

#include "model.h"

namespace fixture {
namespace {

class SimulatedUpdates : public WithModel {
 protected:
  /// Runs `step`, and again if it failed.
  static void attempt(const std::function<cudaError_t()>& step) {
    if (step() == cudaSuccess && failures.empty()) return;
    for (const SeenFailure& failure : std::exchange(failures, {})) {
      EXPECT_CONTAINS(failure.message, "'" + failure.object + "'");
      EXPECT_CONTAINS(failure.message, "cudaErrorMemoryAllocation");
    }
    cudaGetLastError();
    EXPECT_CUDA(step());
  }
};

TEST_F(SimulatedUpdates, NothingIsLostWhicheverCallFails) {
  std::set<std::string> failed_calls;
  for (std::size_t skipped = 0;; ++skipped) {
    SCOPED_TRACE(skipped);
    Model& model = define_written();
    const Results results(3);
    Model* device = on_device(model);
    cudaStream_t first = make_stream();
    cudaStream_t second = make_driver_stream();
    ASSERT_CUDA(launch_copy(&results[0], &device->step, sizeof(int), first));

    stand_in::fail_call(skipped, cudaErrorMemoryAllocation);
    attempt([&] { return cuctor::read(model), cudaSuccess; });
    attempt([&] { return launch_copy(&results[0], &device->step, sizeof(int), first); });
    attempt([&] { return write(model).step = 2, cudaSuccess; });
    attempt(
        [&] { return launch_copy(&results[1], &device->step, sizeof(int), cudaStreamPerThread); });
    attempt([&] { return keep(model).bins.assign(100, 3), cudaSuccess; });
    model.step = 3;
    attempt([&] { return launch_copy(&device->hits, &device->step, sizeof(int), second); });
    attempt([&] { return cuctor::upload(model, first); });
    attempt([&] { return cuctor::download(model, second); });
    const char* failed_call = stand_in::stop_failing();
    restore_after(failed_call);

    ASSERT_CUDA(cudaDeviceSynchronize());
    EXPECT_EQ(results[0], 1);
    EXPECT_EQ(results[1], 2);
    EXPECT_EQ(model.hits, 3);
    EXPECT_EQ(*peek(bins_of(model) + 99), 3);
    ASSERT_CUDA(cuctor::finalize());
    destroy_objects();
    if (failed_call == nullptr) break;
    failed_calls.insert(failed_call);
  }
  for (const char* call :
       {"cuCtxRecordEvent", "cuEventCreate", "cuEventRecord", "cuEventSynchronize",
        "cuMemFreeAsync", "cuMemcpyHtoDAsync", "cuStreamGetId", "cuStreamIsCapturing",
        "cuStreamWaitEvent", "cudaMalloc", "cudaMemcpyAsync"}) {
    EXPECT_EQ(failed_calls.count(call), 1U) << call;
  }
}

TEST_F(SimulatedUpdates, ARepeatedLaunchOrReadOnlyAsksForTheContext) {
  Model& model = define_written();
  const Results results;
  cudaStream_t stream = make_stream();
  const auto count = [] {
    return stand_in::count_calls("cuStreamGetId") + stand_in::count_calls("cudaMemcpyAsync");
  };
  launch_read_first(results.get(), stream);
  std::size_t calls = count();
  launch_read_first(results.get(), stream);
  EXPECT_EQ(count(), calls);
  cuctor::read(model);
  calls = count();
  cuctor::read(model);
  EXPECT_EQ(count(), calls);
}

TEST_F(SimulatedUpdates, ALaunchWaitsForAChangeButNotForTheKernelThatCarriedIt) {
  Model& model = define_constant();
  const Results results(2);
  cudaStream_t first = make_stream();
  cudaStream_t second = make_stream();
  first_int();
  write(model).step = 2;
  launch_read_first(&results[0], first);
  launch_read_first(&results[1], second);
  EXPECT_EQ(results[0], -1) << "the host has waited";
  ASSERT_CUDA(cudaStreamSynchronize(second));
  EXPECT_EQ(results[1], 2);
  EXPECT_EQ(results[0], -1);
}

TEST_F(SimulatedUpdates, AChangeDoesNotWaitForAKernelThatCannotReachIt) {
  Model& model = define_constant();
  const cuctor::Kernel kernel{reinterpret_cast<const void*>(copy_bytes_late), nullptr, 0};
  const cuctor::Code code(nullptr, 0, nullptr, 0, &kernel, 1);
  const Results results(3);
  cudaStream_t first = make_stream();
  cudaStream_t second = make_stream();
  launch_read_first(&results[0], first);
  ASSERT_CUDA(launch_copy(&results[1], &results[0], sizeof(int), first, copy_bytes_late));
  write(model).step = 2;
  launch_read_first(&results[2], second);
  ASSERT_CUDA(cudaStreamSynchronize(second));
  EXPECT_EQ(results[0], 1);
  EXPECT_EQ(stand_in::count_queued(first), 1U);
}

TEST_F(SimulatedUpdates, AProgramWithOneStreamNeedsNoEventsUntilItHasAnother) {
  Model& model = define_constant();
  const Results results(2);
  cudaStream_t first = make_stream();
  const std::size_t events = stand_in::count_calls("cuEventRecord");
  for (int step = 0; step != 100; ++step) {
    write(model).step = step;
    launch_read_first(&results[0], first);
  }
  EXPECT_LT(stand_in::count_calls("cuEventRecord") - events, 20U);
  cudaStream_t second = make_stream();
  launch_read_first(&results[1], second);
  ASSERT_CUDA(cudaStreamSynchronize(second));
  EXPECT_EQ(results[1], 99);
}

TEST_F(SimulatedUpdates, ScatteredChangesTakeOneCopyAndOldContainersAreFreed) {
  Model& model = define_constant();
  first_int();
  const std::size_t allocations = stand_in::count_allocations();
  for (std::size_t size = 1000; size != 1010; ++size) {
    write(model).bins = std::vector<int>(size);
    first_int();
  }
  EXPECT_EQ(stand_in::count_allocations(), allocations);
  for (std::size_t i = 0; i < 1000; i += 2) write(model).bins[i] = 1;
  const std::size_t copies = stand_in::count_calls("cuMemcpyHtoDAsync");
  first_int();
  EXPECT_EQ(stand_in::count_calls("cuMemcpyHtoDAsync"), copies + 1);
}

TEST_F(SimulatedUpdates, ThreadsUpdateAndFetchTheirOwnObjectsAtOnce) {
  static constexpr Field int_fields[] = {Field::scalars(0, 1, sizeof(int)), Field::end()};
  const void* const reached[][1] = {
      {&define_constant()},
      {&define_written()},
      {&define_file<int>("count", device_symbol(1), int_fields, &Description::written_by_kernels)}};
  Model& edited = define_file<Model>("edited", constant_symbol(1), model_fields);
  const cuctor::Kernel kernels[] = {
      {reinterpret_cast<const void*>(read_first), reached[0], 1},
      {reinterpret_cast<const void*>(copy_bytes), reached[1], 1},
      {reinterpret_cast<const void*>(copy_bytes_late), reached[2], 1}};
  const cuctor::Code code(nullptr, 0, nullptr, 0, kernels, 3);
  constexpr int rounds = 300;
  std::atomic<bool> is_done{false};

  std::thread editor([&] {
    for (int n = 0; !is_done; ++n) write(edited).bins = std::vector<int>(n % 50);
  });
  std::thread stepper([&] {
    for (int i = 0; i != rounds; ++i) {
      write(*static_cast<Model*>(constant_symbol(0).twin)).step = i;
      ASSERT_EQ(first_int(), i);
    }
  });
  std::thread counter([&] {
    Model& model = *static_cast<Model*>(device_symbol(0).twin);
    for (int i = 0; i != rounds; ++i) {
      cudaStream_t stream = i % 2 == 0 ? make_stream() : cudaStreamPerThread;
      write(model).step = i;
      ASSERT_CUDA(
          launch_copy(&on_device(model)->hits, &on_device(model)->step, sizeof(int), stream));
      if (i % 2 == 0) {
        EXPECT_CUDA(cudaStreamDestroy(stream));
      }
      ASSERT_EQ(cuctor::read(model).hits, i);
    }
  });
  int& count = *static_cast<int*>(device_symbol(1).twin);
  const Results source;
  cudaStream_t stream = make_stream();
  for (source[0] = 0; source[0] != rounds; ++source[0]) {
    for (int i = 0; i != 3; ++i)
      EXPECT_CUDA(
          launch_copy(on_device(count), source.get(), sizeof(int), stream, copy_bytes_late));
    EXPECT_EQ(cuctor::read(count), source[0]);
  }
  stepper.join();
  counter.join();
  is_done = true;
  editor.join();
}

TEST_F(SimulatedUpdates, NamingAnObjectAfterCudaHasShutDownIsNoError) {
  Model& model = define_written();
  poke(&on_device(model)->hits, 7);
  stand_in::fail_call(1, cudaErrorCudartUnloading);
  EXPECT_EQ(cuctor::read(model).step, 1);
  restore_after(stand_in::stop_failing());
}

}  // namespace
}  // namespace fixture

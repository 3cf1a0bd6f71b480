// Updates among streams, threads and graphs.

#include <cuda.h>

#include <thread>

#include "model.h"

namespace fixture {
namespace {

class Streams : public WithModel {
 protected:
  /// Has a kernel read the step, a while after its launch.
  static void read_late(Model& model, int* result, cudaStream_t stream) {
    ASSERT_CUDA(launch_copy(result, &on_device(model)->step, sizeof(int), stream, copy_bytes_late));
  }

  /// The change must not overtake the earlier launch, even if its own stream is waited for first.
  static void expect_change_to_wait(Model& model, const Results& results) {
    cudaStream_t stream = make_stream();
    write(model).step = 2;
    launch_read_first(&results[1], stream);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    ASSERT_CUDA(cudaDeviceSynchronize());
    EXPECT_EQ(results[0], 1);
    EXPECT_EQ(results[1], 2);
  }
};

TEST_F(Streams, EachLaunchSeesTheValueThatTheHostHadThen) {
  constexpr int steps = 30;
  Model& model = define_constant();
  const Results results(steps);
  const cudaStream_t streams[] = {make_stream(), make_stream(), cudaStreamPerThread, nullptr};
  for (int i = 0; i != steps; ++i) {
    write(model).step = i / 2;
    if (i % 3 == 0) {
      read_late(model, &results[i], streams[i % 7 % 4]);
    } else {
      launch_read_first(&results[i], streams[i % 7 % 4]);
    }
  }
  ASSERT_CUDA(cudaStreamSynchronize(streams[1]));
  ASSERT_CUDA(cudaDeviceSynchronize());
  for (int i = 0; i != steps; ++i) EXPECT_EQ(results[i], i / 2) << i;
}

TEST_F(Streams, AChangeWaitsForAStreamThatHasBeenDestroyed) {
  Model& model = define_constant();
  const Results results(2);
  cudaStream_t stream = make_stream();
  read_late(model, &results[0], stream);
  ASSERT_CUDA(cudaStreamDestroy(stream));
  expect_change_to_wait(model, results);
}

TEST_F(Streams, AChangeWaitsForAStreamThatTheDriverMadeAndDestroyed) {
  Model& model = define_constant();
  const Results results(2);
  cudaStream_t stream = make_driver_stream();
  read_late(model, &results[0], stream);
  ASSERT_EQ(
      reinterpret_cast<decltype(&cuStreamDestroy)>(driver_function("cuStreamDestroy"))(stream), 0);
  expect_change_to_wait(model, results);
}

TEST_F(Streams, AChangeWaitsForAnotherThreadsDefaultStream) {
  Model& model = define_constant();
  const Results results(2);
  std::thread([&] { read_late(model, &results[0], cudaStreamPerThread); }).join();
  expect_change_to_wait(model, results);
}

TEST_F(Streams, AChangeWaitsForTheFirstOfManyStreams) {
  Model& model = define_constant();
  const Results results(3);
  for (int i = 0; i != 150; ++i) {
    cudaStream_t stream = make_stream();
    read_late(model, &results[i == 0 ? 0 : 2], stream);
    if (i % 2 == 0) {
      EXPECT_CUDA(cudaStreamDestroy(stream));
    }
  }
  expect_change_to_wait(model, results);
}

TEST_F(Streams, AnOldContainerLastsUntilItsKernelsAreDone) {
  Model& model = define_constant();
  const Results results(2);
  write(model).bins.assign(1 << 19, 1);
  ASSERT_CUDA(
      launch_copy(&results[0], bins_of(model), sizeof(int), make_stream(), copy_bytes_late));
  write(model).bins = std::vector<int>(7);
  expect_change_to_wait(model, results);
}

TEST_F(Streams, TheHostWaitsForTheKernelsThatWriteWhatItNames) {
  Model& model = define_written();
  ASSERT_CUDA(launch_copy(&on_device(model)->hits, &on_device(model)->step, sizeof(int),
                          make_stream(), copy_bytes_late));
  std::thread([&] { EXPECT_EQ(cuctor::read(model).hits, 1); }).join();
}

class Graphs : public Streams {
 protected:
  Graphs() { EXPECT_CUDA(cudaFree(nullptr)); }

  static cudaGraphExec_t capture(cudaStream_t stream, std::size_t node_count,
                                 const std::function<void()>& work) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    std::size_t nodes = 0;
    EXPECT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    EXPECT_CUDA(cudaStreamEndCapture(stream, &graph));
    EXPECT_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT_EQ(nodes, node_count);
    EXPECT_CUDA(cudaGraphInstantiate(&executable, graph, 0));
    return executable;
  }

  static void run(cudaGraphExec_t graph, cudaStream_t stream) {
    EXPECT_CUDA(cudaGraphLaunch(graph, stream));
    EXPECT_CUDA(cudaStreamSynchronize(stream));
  }
};

TEST_F(Graphs, SeeTheValueThatTheHostHasAtEachLaunch) {
  Model& model = define_constant();
  const Results results;
  cudaStream_t stream = make_stream();
  first_int();
  write(model).step = 2;
  cudaGraphExec_t graph = capture(stream, 1, [&] { launch_read_first(results.get(), stream); });
  for (const int step : {2, 10, 10, 100}) {
    write(model).step = step;
    run(graph, stream);
    EXPECT_EQ(results[0], step);
  }
}

TEST_F(Graphs, RefuseAChangeBetweenTwoCapturedLaunches) {
  Model& model = define_constant();
  const Results results;
  cudaStream_t stream = make_stream();
  launch_read_first(results.get(), stream);
  capture(stream, 1, [&] {
    launch_read_first(results.get(), stream);
    write(model).step = 2;
    launch_read_first(results.get(), stream);
    EXPECT_EQ(cudaGetLastError(), cudaErrorStreamCaptureUnsupported);
  });
  ASSERT_EQ(failures.size(), 1U);
  EXPECT_CONTAINS(std::exchange(failures, {})[0].message,
                  "'model': the host changed it between two launches");
}

TEST_F(Graphs, HoldTheValuesOfCapturedUploads) {
  Model& model = define_constant();
  const Results results(2);
  cudaStream_t stream = make_stream();
  cudaGraphExec_t graph = capture(stream, 6, [&] {
    for (const int i : {0, 1}) {
      write(model).step = 10 + i;
      EXPECT_CUDA(cuctor::upload(model, stream));
      launch_read_first(&results[i], stream);
    }
  });
  for (int round = 0; round != 2; ++round) {
    write(model).step = 5;
    run(graph, stream);
    EXPECT_EQ(std::exchange(results[0], 0), 10);
    EXPECT_EQ(std::exchange(results[1], 0), 11);
    EXPECT_EQ(cuctor::read(model).step, 11);
  }
}

TEST_F(Graphs, LetTheHostReadWhatWasWrittenBeforeTheCapture) {
  Model& model = define_written();
  cudaStream_t stream = make_stream();
  Model* device = on_device(model);
  ASSERT_CUDA(launch_copy(&device->hits, &device->step, sizeof(int), stream, copy_bytes_late));
  cudaGraphExec_t graph = capture(stream, 1, [&] {
    EXPECT_EQ(cuctor::read(model).hits, 1);
    EXPECT_CUDA(launch_copy(&device->hits, &device->step, sizeof(int), stream));
  });
  write(model).step = 4;
  ASSERT_CUDA(cudaGraphLaunch(graph, stream));
  EXPECT_EQ(cuctor::read(model).hits, 4);
}

}  // namespace
}  // namespace fixture

// When host-built objects reach a context.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "fixture.h"

namespace fixture {
namespace {

class Lifecycle : public Runtime {
 protected:
  int& define_gain(int value = 42) {
    int& gain = define_int("gain", constant_symbol(0), value);
    end_file();
    return gain;
  }

  static void write_first(int value) {
    ASSERT_CUDA(cudaMemcpyToSymbol(constant_symbol(0).twin, &value, sizeof value));
  }
};

TEST_F(Lifecycle, EachContextGetsTheValueAsConstructionLeftIt) {
  int& gain = define_int("gain", constant_symbol(0), 1);
  define<int>("later", constant_symbol(1), nullptr, [&](int&) { gain = 42; });
  end_file();
  gain = 0;
  EXPECT_EQ(first_int(), 42);
  write_first(8);
  {
    const SecondContext second;
    EXPECT_EQ(first_int(), 42);
  }
  EXPECT_EQ(first_int(), 8);
  ASSERT_CUDA(cudaDeviceReset());
  EXPECT_EQ(first_int(), 42);
}

TEST_F(Lifecycle, KeepsWhatTheUserWroteFirst) {
  define_gain();
  write_first(8);
  EXPECT_EQ(first_int(), 8);
}

TEST_F(Lifecycle, ALateObjectLeavesEarlierOnesAlone) {
  define_gain();
  write_first(8);
  const int& late = define_int("late", device_symbol(0), 5);
  end_file();
  EXPECT_EQ(*in_kernel(late), 5);
  EXPECT_EQ(first_int(), 8);
}

TEST_F(Lifecycle, FinalizeStartsAgain) {
  define_gain();
  write_first(8);
  ASSERT_CUDA(cuctor::finalize());
  ASSERT_CUDA(cuctor::finalize());
  EXPECT_EQ(first_int(), 42);
}

TEST_F(Lifecycle, InitializeServesRoutesThatAreNotIntercepted) {
  const int* address = static_cast<int*>(symbol_address(constant_symbol(0).twin));
  define_gain(43);
  ASSERT_CUDA(cuctor::initialize());
  int value = 0;
  ASSERT_CUDA(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
  EXPECT_EQ(value, 43);
}

TEST_F(Lifecycle, AUseAmongTheConstructorsGetsTheObjectsSoFar) {
  define_int("gain", constant_symbol(0), 44);
  const int& copy =
      define<int>("copy", constant_symbol(1), nullptr, [](int& x) { x = first_int(); });
  end_file();
  EXPECT_EQ(*in_kernel(copy), 44);
}

TEST_F(Lifecycle, AChangeAfterSuchAUseIsSent) {
  int& gain = define_int("gain", constant_symbol(0), 1);
  EXPECT_EQ(first_int(), 1);
  gain = 2;
  end_file();
  EXPECT_EQ(first_int(), 2);
}

TEST_F(Lifecycle, ALaunchReadiesTheContextOfItsStream) {
  const Results result;
  cudaStream_t stream = nullptr;
  ASSERT_CUDA(cudaStreamCreate(&stream));
  define_gain(45);
  {
    const SecondContext second;
    write_first(8);
    launch_read_first(result.get(), stream);
    const cudaError_t error = cudaGetLastError();
    if (error == cudaErrorInvalidResourceHandle) GTEST_SKIP() << "this CUDA forbids such a launch";
    ASSERT_CUDA(error);
  }
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  EXPECT_EQ(*result.get(), 45);
}

TEST_F(Lifecycle, AFirstLaunchInACaptureAddsNoNode) {
  const Results result;
  define_tracer('a', constant_symbol(1));
  define_gain(46);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  ASSERT_CUDA(cudaStreamCreate(&stream));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(printed_by([&] { launch_read_first(result.get(), stream); }), "+a ");
  launch_read_first(result.get(), stream);
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  std::size_t nodes = 0;
  ASSERT_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 2U);

  cudaGraphExec_t executable = nullptr;
  ASSERT_CUDA(cudaGraphInstantiate(&executable, graph, 0));
  write_first(8);
  EXPECT_EQ(printed_by([] { cuctor::finalize(); }), "-a7 ");
  EXPECT_EQ(printed_by([&] { cudaGraphLaunch(executable, stream); }), "+a ");
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  EXPECT_EQ(*result.get(), 46);
}

TEST_F(Lifecycle, ForwardsArgumentsThatArePassedOnTheStack) {
  const Results result;
  using Pair = std::array<int, 2>;
  const Pair& pair = define<Pair>("pair", constant_symbol(0), nullptr, [](Pair& x) { x = {3, 4}; });
  end_file();
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_CUDA(cudaGraphCreate(&graph, 0));
  ASSERT_CUDA(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, result.get(), &pair,
                                               sizeof(int), sizeof(int), cudaMemcpyDeviceToHost));
  ASSERT_CUDA(cudaGraphInstantiate(&executable, graph, 0));
  ASSERT_CUDA(cudaGraphLaunch(executable, nullptr));
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(*result.get(), 4);
}

TEST_F(Lifecycle, LeavesAPendingErrorPending) {
  define_gain();
  ASSERT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  ASSERT_CUDA(cuctor::initialize());
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_CUDA(cudaGetLastError());
}

TEST_F(Lifecycle, ThreadsRaceToTheFirstLaunch) {
  define_tracer('a', device_symbol(0));
  define_gain(47);
  std::vector<int> seen(64);
  const std::string output = printed_by([&] {
    std::vector<std::thread> threads;
    threads.reserve(seen.size());
    for (int& value : seen) threads.emplace_back([&value] { value = first_int(); });
    for (std::thread& thread : threads) thread.join();
  });
  EXPECT_EQ(output, "+a ");
  EXPECT_EQ(seen, std::vector<int>(64, 47));
}

TEST_F(Lifecycle, UploadsManyObjectsTogether) {
  std::vector<const int*> objects;
  for (int i = 0; i != 24; ++i) objects.push_back(&define_int("x", constant_symbol(i), 100 + i));
  end_file();
  for (int i = 0; i != 24; ++i) EXPECT_EQ(*in_kernel(*objects[i]), 100 + i);
}

TEST_F(Lifecycle, ALargeZeroObjectIsZeroAgainAfterFinalize) {
  using Large = std::array<int, large_symbol_size / sizeof(int)>;
  Large& large = define<Large>("large", large_symbol(), nullptr, [](Large&) {});
  end_file();
  int* last = &on_device(large)->back();
  ASSERT_CUDA(cudaMemset(last, 1, sizeof(int)));
  ASSERT_CUDA(cuctor::finalize());
  EXPECT_EQ(*peek(last), 0);
}

TEST_F(Lifecycle, ALargeObjectWithOneLateByteIsCopied) {
  using Large = std::array<char, large_symbol_size>;
  Large& large = define<Large>("large", large_symbol(), nullptr, [](Large& x) { x.back() = 9; });
  end_file();
  EXPECT_EQ(*peek(&on_device(large)->back()), 9);
}

TEST_F(Lifecycle, AManagedObjectIsBuiltInPlaceAndLeftAlone) {
  static constexpr Field fields[] = {Field::pointer("", 0, untyped), Field::end()};
  const Results pinned;
  int*& pointer =
      define<int*>("pointer", managed_symbol(), fields, [&](int*& x) { x = pinned.get(); });
  end_file();
  EXPECT_EQ(*peek(&pointer), pinned.get());
  pointer = nullptr;
  ASSERT_CUDA(cuctor::finalize());
  EXPECT_EQ(*peek(&pointer), nullptr);

  int on_host = 0;
  write(pointer) = &on_host;
  EXPECT_CONTAINS(refusal(), "cannot use 'pointer': 'pointer' points to host memory");
}

TEST_F(Lifecycle, AManagedObjectWithoutMemoryStops) {
  EXPECT_DEATH(define_int("shared", {nullptr, cuctor::Memory::managed}, 1),
               "scene.cu:10: error: cuctor cannot construct 'shared'");
}

TEST_F(Lifecycle, HostDestructorsRunOnceInReverseOrder) {
  const Step destroy = [](void* at) { std::printf("%d ", *static_cast<int*>(at)); };
  int constructions = 0;
  for (const int index : {0, 1, 0}) {
    define_on_host(describe("x", constant_symbol(index), sizeof(int)).destroyed_by(destroy),
                   [&](void* at) { *static_cast<int*>(at) = ++constructions; });
  }
  end_file();
  EXPECT_EQ(first_int(), 1);
  EXPECT_EQ(printed_by([&] { destroy_objects(); }), "2 1 ");
}

TEST_F(Lifecycle, AThrowingConstructorLeavesNoObject) {
  EXPECT_THROW(
      define<int>("gain", constant_symbol(0), nullptr, [](int&) { throw std::range_error(""); }),
      std::range_error);
  define_gain(48);
  EXPECT_EQ(first_int(), 48);
}

TEST_F(Lifecycle, LogsOnRequest) {
  setenv("CUCTOR_LOG", "1", 1);
  testing::internal::CaptureStderr();
  define_gain();
  first_int();
  first_int();
  const std::string log = testing::internal::GetCapturedStderr();
  logged_by([] {});
  EXPECT_CONTAINS(log,
                  "cuctor: scene.cu:10: constructed 'gain' (4 bytes) on the host\n"
                  "cuctor: scene.cu:10: uploaded 'gain' (4 bytes) in context ");
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 2);
}

}  // namespace
}  // namespace fixture

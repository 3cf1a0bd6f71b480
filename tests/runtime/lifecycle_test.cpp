// When host-built objects reach a context.

#include <cuda.h>

#include <cstdlib>
#include <cstring>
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

/// A context of the driver API on device 0, current for its lifetime.
class SecondContext {
 public:
  SecondContext() {
    EXPECT_CUDA(cudaFree(nullptr));
    using Create = CUresult (*)(CUcontext*, unsigned, CUdevice);
    EXPECT_EQ(reinterpret_cast<Create>(driver_function("cuCtxCreate", 4000))(&context_, 0, 0), 0);
  }
  ~SecondContext() {
    reinterpret_cast<CUresult (*)(CUcontext)>(driver_function("cuCtxDestroy"))(context_);
  }

 private:
  CUcontext context_ = nullptr;
};

class Result {
 public:
  Result() {
    EXPECT_CUDA(cudaHostAlloc(&value_, sizeof(int), cudaHostAllocPortable));
    *get() = -1;
  }
  ~Result() { cudaFreeHost(value_); }
  int* get() const { return static_cast<int*>(value_); }

 private:
  void* value_ = nullptr;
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
  EXPECT_EQ(*read(late), 5);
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
  EXPECT_EQ(*read(copy), 44);
}

TEST_F(Lifecycle, StopsIfAnObjectChangesAfterSuchAUse) {
  static constexpr Field fields[] = {Field::vector("", 0, element<int>()), Field::end()};
  const auto change_after_use = [&] {
    auto& list =
        define<std::vector<int>>("list", constant_symbol(1), fields, [](auto& x) { x = {1}; });
    first_int();
    list[0] = 2;
    end_file();
  };
  EXPECT_DEATH(change_after_use(), "scene.cu:10: error: .*'list': a constructor changed it");
}

TEST_F(Lifecycle, ALaunchReadiesTheContextOfItsStream) {
  const Result result;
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
  const Result result;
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
  const Result result;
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
  for (int i = 0; i != 24; ++i) EXPECT_EQ(*read(*objects[i]), 100 + i);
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
  static constexpr Field fields[] = {Field::pointer("", 0), Field::end()};
  int on_host = 0;
  int*& pointer = define<int*>("pointer", managed_symbol(), fields, [&](int*& x) { x = &on_host; });
  end_file();
  EXPECT_EQ(*peek(&pointer), &on_host);
  pointer = nullptr;
  ASSERT_CUDA(cuctor::finalize());
  EXPECT_EQ(*peek(&pointer), nullptr);
}

TEST_F(Lifecycle, AManagedObjectWithoutMemoryStops) {
  EXPECT_DEATH(define_int("shared", {nullptr, cuctor::v1::Memory::managed}, 1),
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
  unsetenv("CUCTOR_LOG");
  EXPECT_CONTAINS(log,
                  "cuctor: scene.cu:10: constructed 'gain' (4 bytes) on the host\n"
                  "cuctor: scene.cu:10: uploaded 'gain' (4 bytes) in context ");
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 2);
}

}  // namespace
}  // namespace fixture

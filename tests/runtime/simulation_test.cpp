// What only the stand-in can show: failing calls, many devices, and which calls are made.

#include <stand_in.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <set>
#include <thread>

#include "fixture.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void** __cudaRegisterFatBinary(void*);
extern "C" void __cudaUnregisterFatBinary(void**);
extern "C" void __cudaRegisterVar(void**, void*, char*, const char*, int, std::size_t, int, int);
extern "C" void __cudaRegisterManagedVar(void**, void**, char*, const char*, int, std::size_t, int,
                                         int);
extern "C" char __cudaInitModule(void**);
// NOLINTEND(bugprone-reserved-identifier)

namespace fixture {
namespace {

using stand_in::count_calls;

struct Mixed {
  std::vector<int> list;
  const void* symbol;
  const void* memory;
};

constexpr Field mixed_fields[] = {Field::vector(".list", 0, element<int>()),
                                  Field::pointer(".symbol", 24, untyped),
                                  Field::pointer(".memory", 32, untyped), Field::end()};

class Simulation : public Runtime {
 public:
  ~Simulation() override {
    stand_in::set_device_count(8);
    reset_devices();
    destroy_objects();
    __cudaUnregisterFatBinary(module_);
  }

 protected:
  static void reset_devices() {
    printed_by([] {
      for (int device = 7; device >= 0; --device) {
        cudaSetDevice(device);
        cudaDeviceReset();
      }
    });
  }

  /// As nvcc's start-up code does for a variable.
  Symbol load(void* twin, std::size_t size, const char* name = "symbol") {
    __cudaRegisterVar(module_, twin, nullptr, name, 0, size, 0, 0);
    return {twin, cuctor::Memory::device};
  }

  Mixed& define_mixed(const void* symbol, const void* memory) {
    return define<Mixed>("mixed", constant_symbol(1), mixed_fields,
                         [&](Mixed& x) { x = {{1, 2, 3}, symbol, memory}; });
  }

  /// Objects that between them need every kind of call.
  Mixed& define_scene() {
    void* memory = nullptr;
    EXPECT_CUDA(cudaMalloc(&memory, 8));
    define_int("gain", constant_symbol(0), 42);
    Mixed& mixed = define_mixed(plain_table(), memory);
    define_tracer('a', constant_symbol(2));
    for (int i = 3; i != 24; ++i) define_int("many", constant_symbol(i), i);
    define_tracer('b', device_symbol(0));
    end_file();
    return mixed;
  }

 private:
  void** module_ = __cudaRegisterFatBinary(nullptr);
};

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

TEST_F(Simulation, SixtyFourThreadsShareEightDevicesWhileObjectsArrive) {
  define_int("gain", constant_symbol(0), 42);
  const Mixed& mixed = define_mixed(constant_symbol(0).twin, nullptr);
  end_file();
  const std::size_t copies = count_calls("cuMemcpyHtoDAsync");
  std::vector<std::thread> threads;
  threads.reserve(64);
  for (int i = 0; i != 64; ++i) {
    threads.emplace_back([&, i] {
      for (int round = 0; round != 8; ++round) {
        const int wanted = (i + round) % 8;
        int device = -1;
        EXPECT_CUDA(cudaSetDevice(wanted));
        EXPECT_EQ(first_int(), 42);
        EXPECT_EQ(in_kernel(mixed)->symbol, symbol_address(constant_symbol(0).twin));
        EXPECT_EQ(*peek(in_kernel(mixed)->list.data()), 1);
        EXPECT_CUDA(cudaGetDevice(&device));
        EXPECT_EQ(device, wanted);
      }
    });
  }
  for (int i = 2; i != 24; ++i) {
    define_int("late", constant_symbol(i), i);
    end_file();
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(count_calls("cuMemcpyHtoDAsync") - copies, 8U);
  EXPECT_EQ(*in_kernel(*static_cast<int*>(constant_symbol(23).twin)), 23);
}

TEST_F(Simulation, TouchesOnlyTheDeviceInUse) {
  reset_devices();
  define_tracer('a', device_symbol(0));
  end_file();
  EXPECT_EQ(stand_in::count_live_contexts(), 0U);
  ASSERT_CUDA(cudaSetDevice(5));
  EXPECT_EQ(printed_by(first_int), "+a ");
  EXPECT_EQ(stand_in::count_live_contexts(), 1U);
  ASSERT_CUDA(cudaSetDevice(6));
  EXPECT_EQ(printed_by(cudaDeviceReset), "");
  ASSERT_CUDA(cudaSetDevice(5));
  EXPECT_EQ(printed_by(cudaDeviceReset), "-a7 ");
  EXPECT_EQ(stand_in::count_live_contexts(), 0U);
}

TEST_F(Simulation, RefusesMemoryOfAnotherDevice) {
  define_scene();
  ASSERT_CUDA(cudaSetDevice(1));
  EXPECT_CONTAINS(refusal(), "'mixed.memory' points to CUDA memory that this context cannot reach");
  ASSERT_CUDA(cudaSetDevice(0));
  printed_by([] { EXPECT_EQ(first_int(), 42); });
}

TEST_F(Simulation, MakesNoCallAtStartOrExit) {
  const auto run = [&] {
    define_scene();
    printed_by(first_int);
    stand_in::forbid_calls();
    int& late = define_int("late", device_symbol(1), 1);
    write(late) = cuctor::read(late) + 1;
    end_file();
    destroy_objects();
    std::_Exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_F(Simulation, AddsNoCallWithoutObjects) {
  const std::size_t queries = count_calls("cuCtxGetId") + count_calls("cuCtxGetCurrent");
  first_int();
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_EQ(count_calls("cuCtxGetId") + count_calls("cuCtxGetCurrent"), queries);
}

TEST_F(Simulation, WithoutAGpuALaunchGivesCudasErrorAndTheHostKeepsItsObjects) {
  int& gain = define_int("gain", constant_symbol(0), 42);
  const Tracer& tracer = define_tracer('a', device_symbol(0));
  end_file();
  reset_devices();
  stand_in::set_device_count(0);
  launch_read_first(nullptr);
  EXPECT_EQ(cudaGetLastError(), cudaErrorNoDevice);
  EXPECT_EQ(++write(gain), 43);
  EXPECT_TRUE(failures.empty());

  cuctor::read(tracer);
  const std::vector<SeenFailure> seen = std::exchange(failures, {});
  ASSERT_EQ(seen.size(), 1U);
  EXPECT_EQ(seen[0].object, "a");
  EXPECT_EQ(seen[0].file, "scene.cu");
  EXPECT_EQ(seen[0].line, 11U);
  EXPECT_CONTAINS(seen[0].message, "creating a context failed with cudaErrorNoDevice");
}

TEST_F(Simulation, AFileForAnotherGpuDoesNoHarm) {
  static int twin[2];
  define_int("tile", load(twin, sizeof(int)), 64);
  stand_in::set_loadable(twin, false);
  define_int("gain", constant_symbol(0), 42);
  end_file();
  ASSERT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  ASSERT_CUDA(cuctor::initialize());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(first_int(), 42);
}

TEST_F(Simulation, TenThousandObjectsMayPointToEachOther) {
  static std::array<std::array<Mixed, 2>, 10'000> twins;
  const Mixed* previous = nullptr;
  for (auto& [twin, guard] : twins) {
    previous = &define<Mixed>("mixed", load(&twin, sizeof twin), mixed_fields,
                              [&](Mixed& x) { x = {{4}, previous, nullptr}; });
  }
  end_file();
  EXPECT_EQ(in_kernel(*previous)->symbol, on_device(twins[9'998][0]));
  EXPECT_EQ(*peek(in_kernel(*previous)->list.data()), 4);
}

TEST_F(Simulation, AnObjectWaitsUntilCudaKnowsItsFile) {
  static int twin[2];
  int& early = define_int("early", {twin, cuctor::Memory::device}, 1);
  define_int("gain", constant_symbol(0), 42);
  end_file();
  EXPECT_EQ(first_int(), 42);
  load(twin, sizeof(int));
  write(early) = 2;
  ASSERT_CUDA(cuctor::initialize());
  EXPECT_EQ(*in_kernel(early), 2);
}

TEST_F(Simulation, SeparatelyCompiledFilesAreLoadedAfterTheirConstructors) {
  static int twins[4];
  define_int("early", {twins, cuctor::Memory::device}, 1);
  end_file();
  twins[0] = 2;
  EXPECT_CUDA(cuctor::initialize());
  load(twins, sizeof(int));
  EXPECT_EQ(*in_kernel(twins[0]), 1);
}

TEST_F(Simulation, APlainVariableOfAnotherFileIsAdoptedWhenNamed) {
  using cuctor::detail::Access;
  static int early[2];
  static int hits[2];
  define_int("gain", constant_symbol(0), 42);
  end_file();
  cuctor::detail::access(early, Access::keep, true);
  early[0] = 3;
  load(early, sizeof(int));
  load(hits, sizeof(int));
  poke(on_device(hits[0]), 5);
  cuctor::detail::access(hits, Access::read, true);
  EXPECT_EQ(hits[0], 5);
  write(hits)[0] = 0;
  EXPECT_EQ(*in_kernel(hits[0]), 0);
  EXPECT_EQ(*in_kernel(early[0]), 3);
}

TEST_F(Simulation, AConstantOfAnotherFileIsReadInPlace) {
  static const int weights[] = {1, 2};
  static const int* const relocated[] = {weights};
  load(const_cast<int*>(weights), sizeof weights);
  load(static_cast<void*>(const_cast<const int**>(relocated)), sizeof relocated);
  EXPECT_EQ(logged_by([] {
              cuctor::detail::access(weights, cuctor::detail::Access::read, true);
              cuctor::detail::access(static_cast<const void*>(relocated),
                                     cuctor::detail::Access::read, true);
            }),
            "");
}

TEST_F(Simulation, AHostAddressInAVariableOfAnotherFileIsRefused) {
  static const int* active[2];
  define_int("gain", constant_symbol(0), 42);
  end_file();
  load(static_cast<void*>(active), sizeof active[0], "active");
  cuctor::detail::access(static_cast<void*>(active), cuctor::detail::Access::read, true);
  write(active)[0] = plain_table();
  EXPECT_CONTAINS(refusal(), "'active' holds a host address");
}

TEST_F(Simulation, AFirstValueThatWasNamedBeforeCudaHadLoadedItIsRefused) {
  static int lives[2];
  define_int("gain", constant_symbol(0), 42);
  end_file();
  cuctor::detail::access(lives, cuctor::detail::Access::read, true);
  load(lives, sizeof(int), "lives");
  const int first = 3;
  ASSERT_CUDA(cudaMemcpy(on_device(lives[0]), &first, sizeof first, cudaMemcpyHostToDevice));
  EXPECT_CONTAINS(refusal(cudaErrorIllegalState), "'lives': a global's initializer named it");
}

TEST_F(Simulation, WhatKernelsWroteIsFetchedBeforeCudaShutsDown) {
  const auto run = [&](const Refine& refine) {
    cuctor::set_error_handler(nullptr);
    int& rays = define_file<int>("rays", device_symbol(0), nullptr, refine);
    std::atexit([] {
      stand_in::forbid_calls();
      std::_Exit(cuctor::read(*static_cast<int*>(device_symbol(0).twin)));
    });
    poke(on_device(rays), 5);
    std::exit(0);
  };
  const Refine for_exit = [](const Description& x) {
    return x.written_by_kernels().used_at_exit();
  };
  EXPECT_EXIT(run(for_exit), testing::ExitedWithCode(5), "");
  EXPECT_DEATH(run(&Description::written_by_kernels), "'rays'.*after CUDA has shut down");
}

TEST_F(Simulation, AConstantThatOnlyPointsToWhatKernelsWriteIsNeverFetched) {
  const Results results;
  struct Output {
    int count;
    const void* to;
  };
  static constexpr Field fields[] = {Field::scalars(0, 1, 4), Field::pointer(".to", 8, untyped),
                                     Field::end()};
  Output& output = define<Output>(
      "output", constant_symbol(0), fields, [&](Output& x) { x = {1, results.get()}; },
      &Description::written_by_kernels);
  end_file();
  EXPECT_EQ(first_int(), 1);
  const auto name_it = [&] {
    stand_in::forbid_calls();
    std::_Exit(write(output).to == results.get() ? 0 : 1);
  };
  EXPECT_EXIT(name_it(), testing::ExitedWithCode(0), "");
}

TEST_F(Simulation, AConstructorSeesCudaMemoryAsItWasAtItsTurn) {
  static const Step construct = [](void*) {};
  static const Mixed* argument = nullptr;
  stand_in::emulate(construct, [](void* at) {
    std::memcpy(at, static_cast<Mixed*>(stand_in::symbol(argument))->memory, sizeof(int));
  });
  const Results samples;
  samples[0] = 3;
  const void* const read[] = {argument = &define_mixed(nullptr, samples.get())};
  define_on_device(describe("sum", device_symbol(0), sizeof(int)).reading(read, 1), construct);
  end_file();
  samples[0] = 100;
  EXPECT_EQ(*in_kernel(*static_cast<int*>(device_symbol(0).twin)), 3);
}

TEST_F(Simulation, AManagedVariableThatCudaProvidesLateHasItsFirstValueAtAnEarlierTurn) {
  static void* level = nullptr;
  static const Step construct = [](void*) {};
  stand_in::emulate(construct,
                    [](void* at) { *static_cast<int*>(at) = *static_cast<int*>(level) + 1; });
  define_on_device(describe("copy", device_symbol(0), sizeof(int)).reading_anything(), construct);
  end_file();
  __cudaRegisterManagedVar(nullptr, &level, nullptr, "level", 0, sizeof(int), 0, 0);
  __cudaInitModule(nullptr);
  *static_cast<int*>(level) = 5;
  EXPECT_EQ(*in_kernel(*static_cast<int*>(device_symbol(0).twin)), 1);
  EXPECT_EQ(*static_cast<int*>(level), 5);
}

class PlainTwins : public Simulation {
 protected:
  PlainTwins() {
    load(twins[0], sizeof twins[0]);
    load(twins[1], sizeof twins[1]);
  }

  Mixed& point_to(const int* first, const int* second) {
    Mixed& mixed = define_mixed(first, second);
    end_file();
    return mixed;
  }

  /// The third is a host variable.
  static inline int twins[3][4];
};

TEST_F(PlainTwins, AStartIsNotTakenForTheEndOfANeighbourThatTheHostNeverNames) {
  static int pair[2][4];
  load(pair[0], sizeof pair[0]);
  load(pair[1], sizeof pair[1]);
  EXPECT_EQ(in_kernel(point_to(cuctor::read(pair[1]), nullptr))->symbol, on_device(pair[1]));
}

TEST_F(PlainTwins, AnEndIsNotTakenForTheNextVariable) {
  point_to(std::end(twins[0]), nullptr);
  EXPECT_CONTAINS(refusal(),
                  "'mixed.symbol' is both the end of one array and the start of another");
}

TEST_F(PlainTwins, AnEndIsFollowedWhenAnotherPointerVouchesForIt) {
  const Bytes<Mixed> copy = in_kernel(point_to(twins[1], std::end(twins[1])));
  EXPECT_EQ(copy->memory, on_device(twins[1]) + 1);
}

TEST_F(PlainTwins, AHostVariableIsNotTakenForAnEnd) {
  point_to(twins[2], nullptr);
  EXPECT_CONTAINS(refusal(), "'mixed.symbol' points to host memory");
}

TEST_F(PlainTwins, APointerThatMayBeEitherIsRefused) {
  point_to(twins[0], twins[1]);
  EXPECT_CONTAINS(refusal(),
                  "'mixed.memory' is both the end of one array and the start of another");
}

TEST_F(PlainTwins, TheStandInRejectsTwoSymbolsAtOneAddress) {
  EXPECT_DEATH(load(twins[0], 8, "other"), "registered at one host address");
}

}  // namespace
}  // namespace fixture

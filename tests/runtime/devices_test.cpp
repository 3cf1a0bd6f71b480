// Many devices or none, and which calls are made.

#include <array>
#include <cstdlib>
#include <thread>

#include "simulation.h"

namespace fixture {
namespace {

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

}  // namespace
}  // namespace fixture

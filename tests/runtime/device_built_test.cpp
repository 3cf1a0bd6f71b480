// Objects that a kernel constructs.

#include <array>
#include <numeric>

#include "fixture.h"

namespace fixture {
namespace {

using DeviceBuilt = Runtime;

std::string use() {
  return printed_by([] { EXPECT_CUDA(cuctor::initialize()); });
}

TEST_F(DeviceBuilt, AreDestroyedInReverseOrderByFinalizeAndByAReset) {
  define_tracer('a', device_symbol(0));
  define_tracer('b', constant_symbol(0));
  end_file();
  EXPECT_EQ(use(), "+a +b ");
  EXPECT_EQ(use(), "");
  EXPECT_EQ(printed_by([] { EXPECT_CUDA(cuctor::finalize()); }), "-b7 -a7 ");
  EXPECT_EQ(use(), "+a +b ");
  EXPECT_EQ(printed_by([] { EXPECT_CUDA(cudaDeviceReset()); }), "-b7 -a7 ");
  EXPECT_EQ(printed_by([] { EXPECT_CUDA(cudaDeviceReset()); }), "");
  EXPECT_EQ(printed_by([] { EXPECT_CUDA(cuctor::finalize()); }), "");
}

TEST_F(DeviceBuilt, PointersMoveFromStagingToTheSymbolAndBack) {
  Tracer& tracer = define_tracer('a', constant_symbol(0));
  end_file();
  use();
  Tracer* symbol = on_device(tracer);
  EXPECT_EQ(in_kernel(tracer)->value, &symbol->values[1]);
  EXPECT_EQ(in_kernel(tracer)->ends[0].end, nullptr);
  EXPECT_EQ(in_kernel(tracer)->ends[1].end, symbol + 1);

  const int value = 9;
  ASSERT_CUDA(cudaMemcpyToSymbol(&tracer, &value, sizeof value, offsetof(Tracer, values[1])));
  EXPECT_EQ(printed_by([] { cuctor::finalize(); }), "-a9 ");
}

TEST_F(DeviceBuilt, AStagingAddressOutsideAPointerIsRefused) {
  define_on_device(describe("hashed", constant_symbol(1), 16), construct_with_address);
  end_file();
  EXPECT_CONTAINS(
      refusal(),
      "'hashed': its constructor ran at a staging address, and kept that address at offset 8");
}

TEST_F(DeviceBuilt, ADeviceObjectMayKeepItsAddressAnywhere) {
  define_on_device(describe("hashed", device_symbol(0), 16), construct_with_address);
  end_file();
  void** symbol = static_cast<void**>(symbol_address(device_symbol(0).twin));
  EXPECT_EQ(*peek(symbol + 1), symbol);
}

TEST_F(DeviceBuilt, SeeTheHostBuiltObjectsBeforeThem) {
  define_int("argument", constant_symbol(0), 51);
  define_on_device(describe("copy", constant_symbol(1), sizeof(int)), construct_from_first);
  end_file();
  EXPECT_EQ(*in_kernel(*static_cast<int*>(constant_symbol(1).twin)), 51);
}

constexpr Field int_fields[] = {Field::scalars(0, 2, sizeof(int)), Field::end()};

TEST_F(DeviceBuilt, SeeEachObjectAsItWasAtTheirTurnInEveryContext) {
  int& level = define_int("level", constant_symbol(0), 1);
  const void* const read[] = {&level};
  define_on_device(describe("first", device_symbol(0), sizeof(int)).reading(read, 1),
                   construct_from_first);
  level = 2;
  define_on_device(describe("second", device_symbol(1), sizeof(int)).reading_anything(),
                   construct_from_first);
  level = 3;
  end_file();
  write(level) = 4;
  for (int round = 0; round != 2; ++round) {
    EXPECT_EQ(first_int(), 4);
    EXPECT_EQ(cuctor::read(*static_cast<int*>(device_symbol(0).twin)), 1);
    EXPECT_EQ(cuctor::read(*static_cast<int*>(device_symbol(1).twin)), 2);
    ASSERT_CUDA(cudaDeviceReset());
  }
}

TEST_F(DeviceBuilt, KeepWhatTheyWroteWhenTheHostsLaterChangesArrive) {
  using Pair = std::array<int, 2>;
  Pair& ids = define<Pair>(
      "ids", device_symbol(0), int_fields, [](Pair& x) { x = {100, 1}; },
      &Description::written_by_kernels);
  const void* const read[] = {&ids};
  define_on_device(describe("light", constant_symbol(1), sizeof(int)).reading(read, 1),
                   construct_counted);
  define_on_device(describe("mesh", constant_symbol(2), sizeof(int)).reading(read, 1),
                   construct_counted);
  end_file();
  write(ids)[1] = 2;
  EXPECT_EQ(cuctor::read(*static_cast<int*>(constant_symbol(2).twin)), 102);
  EXPECT_EQ(*in_kernel(ids), (Pair{102, 2}));
  EXPECT_EQ(cuctor::read(ids), (Pair{102, 2}));
}

TEST_F(DeviceBuilt, RunBeforeTheHostNamesWhatTheyWrite) {
  int& ids = define<int>(
      "ids", device_symbol(0), nullptr, [](int&) {},
      [](const Description& x) { return x.written_by_kernels().written_by_constructors(); });
  const void* const read[] = {&ids};
  define_on_device(describe("light", constant_symbol(1), sizeof(int)).reading(read, 1),
                   construct_counted);
  EXPECT_EQ(cuctor::read(ids), 1);
  define_on_device(describe("mesh", constant_symbol(2), sizeof(int)).reading(read, 1),
                   construct_counted);
  end_file();
  EXPECT_EQ(cuctor::read(ids), 2);
  ASSERT_CUDA(cudaDeviceReset());
  write(ids) = 0;
  EXPECT_EQ(*in_kernel(ids), 0);
}

TEST_F(DeviceBuilt, SeeAManagedVariableAsItWasAtTheirTurn) {
  int& level = *static_cast<int*>(managed_symbol().twin);
  const void* const read[] = {&level};
  level = 1;
  define_on_device(describe("copy", device_symbol(0), sizeof(int)).reading(read, 1),
                   construct_from_managed);
  end_file();
  level = 5;
  EXPECT_EQ(*in_kernel(*static_cast<int*>(device_symbol(0).twin)), 1);
  EXPECT_EQ(level, 5);
  const SecondContext second;
  EXPECT_CONTAINS(refusal(cudaErrorIllegalState),
                  "'copy': its constructor uses a __managed__ variable that has changed");
  level = 0;
}

TEST_F(DeviceBuilt, AreBuiltForTheHostThatNamesThemAndGetItsWrites) {
  Tracer& tracer = define_tracer('a', constant_symbol(0));
  end_file();
  EXPECT_EQ(printed_by([&] { EXPECT_EQ(cuctor::read(tracer).name, 'a'); }), "+a ");
  EXPECT_EQ(tracer.value, &tracer.values[1]);
  EXPECT_EQ(tracer.ends[1].end, &tracer + 1);
  write(tracer).values[1] = 3;
  EXPECT_EQ(in_kernel(tracer)->values[1], 3);
  write(tracer).values[1] = 0;
  EXPECT_EQ(printed_by([] { cudaDeviceReset(); }), "-a0 ");
  EXPECT_EQ(printed_by([&] { EXPECT_EQ(in_kernel(tracer)->values[1], 0); }), "+a ");
  EXPECT_EQ(in_kernel(tracer)->name, 'a');
}

TEST_F(DeviceBuilt, AParallelArrayGetsAThreadForEachElement) {
  using Array = std::array<int, counted_elements>;
  define_on_device(describe("array", large_symbol(), sizeof(Array)).in_parallel(counted_elements),
                   construct_counting);
  end_file();
  Array expected{};
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(*in_kernel(*static_cast<Array*>(large_symbol().twin)), expected);
}

TEST_F(DeviceBuilt, AFaultInAConstructorNamesTheObject) {
  const auto construct = [&] {
    cuctor::set_error_handler(nullptr);
    define_int("innocent", constant_symbol(0), 1);
    define_on_device(describe("faulty", device_symbol(0), 8), crash);
    end_file();
    first_int();
  };
  EXPECT_DEATH(
      construct(),
      "scene.cu:11: error: .*'faulty': its constructor failed with cudaErrorIllegalAddress");
}

TEST_F(DeviceBuilt, AFaultInADestructorNamesTheObject) {
  const auto destroy = [&] {
    cuctor::set_error_handler(nullptr);
    define_on_device(describe("faulty", device_symbol(0), 16).destroyed_by(crash),
                     construct_with_address);
    end_file();
    first_int();
    cudaDeviceReset();
  };
  EXPECT_DEATH(destroy(), "'faulty': its destructor failed with cudaErrorIllegalAddress");
}

TEST_F(DeviceBuilt, AFaultInTheUsersKernelIsLeftToTheUser) {
  const auto fault = [&] {
    cuctor::set_error_handler(nullptr);
    define_tracer('a', device_symbol(0));
    end_file();
    use();
    void* zeros = symbol_address(device_symbol(1).twin);
    void* arguments[] = {static_cast<void*>(&zeros)};
    const auto launch = [&] {
      return cudaLaunchKernel(reinterpret_cast<void*>(crash), 1, 1, arguments, 0, nullptr);
    };
    launch();
    cudaDeviceSynchronize();
    const bool is_sticky = launch() == cudaErrorIllegalAddress;
    cudaDeviceReset();
    std::_Exit(is_sticky ? 0 : 1);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace fixture

// The order in which CUDA loads files and shuts down, and the variables of other files.

#include <cstdlib>
#include <cstring>

#include "simulation.h"

namespace fixture {
namespace {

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

}  // namespace
}  // namespace fixture

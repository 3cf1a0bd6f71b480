// One value on both sides: the host's writes, kernels' writes, and symbol copies.

#include "model.h"

namespace fixture {
namespace {

using HostWrites = WithModel;

TEST_F(HostWrites, ReachTheNextLaunchAsWholeScalarsAndNothingElse) {
  Model& model = define_constant();
  write(model).step = 2;
  EXPECT_EQ(first_int(), 2);
  write(model).step = 3;
  EXPECT_EQ(logged_by([] { EXPECT_EQ(first_int(), 3); }), "sent 'model' (4 bytes)\n");
  write(model).step = 3;
  write(model).host_only = &model;
  EXPECT_EQ(logged_by(first_int), "");
}

TEST_F(HostWrites, AreNotLookedForInAnObjectThatWasOnlyRead) {
  Model& model = define_constant();
  cuctor::read(model).step = 2;
  EXPECT_EQ(first_int(), 1);
}

TEST_F(HostWrites, ThroughAKeptPointerReachEveryLaunch) {
  int* step = &keep(*static_cast<Model*>(constant_symbol(0).twin)).step;
  define_constant();
  for (*step = 5; *step != 8; ++*step) EXPECT_EQ(first_int(), *step);
}

TEST_F(HostWrites, ToAnObjectThatIsAlwaysComparedNeedNoAnnouncement) {
  Model& model = define_constant(&Description::always_compared);
  for (model.step = 5; model.step != 8; ++model.step) EXPECT_EQ(first_int(), model.step);
}

TEST_F(HostWrites, ToAnObjectWithoutATableAreSentAsBytes) {
  int& gain = define_int("gain", constant_symbol(0), 0x0101);
  end_file();
  first_int();
  write(gain) = 0x0201;
  EXPECT_EQ(logged_by([] { EXPECT_EQ(first_int(), 0x0201); }), "sent 'gain' (1 bytes)\n");
}

TEST_F(HostWrites, MoveAContainerOnlyIfTheHostDid) {
  Model& model = define_constant();
  write(model).bins.reserve(6);
  const int* before = bins_of(model);
  write(model).bins[1] = 7;
  write(model).bins.push_back(8);
  EXPECT_EQ(bins_of(model), before);
  EXPECT_EQ(*peek(before + 1), 7);
  EXPECT_EQ(*peek(before + 4), 8);

  write(model).bins.resize(1'000'000, 9);
  write(model).cursor = &model.bins[999'999];
  EXPECT_EQ(in_kernel(model)->cursor, bins_of(model) + 999'999);
  EXPECT_EQ(*peek(bins_of(model) + 1), 7);
  EXPECT_EQ(*peek(in_kernel(model)->cursor), 9);
  write(model).bins.clear();
  write(model).cursor = nullptr;
  EXPECT_TRUE(in_kernel(model)->bins.empty());
}

TEST_F(HostWrites, AreFoundAnywhereInALargeVector) {
  constexpr std::size_t count = (9 << 20) / sizeof(int) + 3;
  Model& model = define_constant();
  write(model).bins.assign(count, 1);
  const int* bins = bins_of(model);
  for (const std::size_t index : {std::size_t{0}, count / 4, count / 4 + 1, count / 2, count - 1}) {
    write(model).bins[index] = 2;
    EXPECT_EQ(logged_by([&] { EXPECT_EQ(*peek(bins + index), 2); }), "sent 'model' (4 bytes)\n");
  }
}

TEST_F(HostWrites, RelocateAPointerWhoseTargetWasReplacedAtTheSameAddress) {
  using Words = std::array<int*, 3>;
  static constexpr Field list_fields[] = {Field::vector("", 0, element<int>()), Field::end()};
  int pool[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  Words& list = define<Words>("list", constant_symbol(1), list_fields,
                              [&](Words& x) { x = {pool, pool + 2, pool + 2}; });
  Model& model = define_constant();
  write(model).cursor = pool + 1;
  EXPECT_EQ(in_kernel(model)->cursor, (*in_kernel(list))[0] + 1);
  write(list) = {pool, pool + 8, pool + 8};
  EXPECT_EQ(in_kernel(model)->cursor, (*in_kernel(list))[0] + 1);
  EXPECT_EQ(*peek(in_kernel(model)->cursor + 6), 8);
}

TEST_F(HostWrites, MayMendABadPointerBeforeOrAfterARefusal) {
  const int on_host = 0;
  Model& model = define<Model>("model", constant_symbol(0), model_fields,
                               [&](Model& x) { x.cursor = &on_host; });
  end_file();
  write(model).cursor = nullptr;
  EXPECT_EQ(first_int(), 1);
  write(model).step = 2;
  write(model).cursor = &on_host;
  EXPECT_CONTAINS(refusal(), "'model.cursor' points to host memory");
  write(model).cursor = &model.hits;
  EXPECT_EQ(first_int(), 2);
  EXPECT_EQ(in_kernel(model)->cursor, &on_device(model)->hits);
}

TEST_F(HostWrites, LeaveAPointerAloneThatHasComeToDangle) {
  Model& model = define_constant();
  void* memory = nullptr;
  ASSERT_CUDA(cudaMalloc(&memory, 1 << 22));
  write(model).cursor = static_cast<int*>(memory);
  first_int();
  ASSERT_CUDA(cudaFree(memory));
  write(model).step = 2;
  write(model).bins.resize(100);
  EXPECT_EQ(first_int(), 2);
}

TEST_F(HostWrites, ReachEveryContextAndOutliveAReset) {
  Model& model = define_constant();
  first_int();
  {
    const SecondContext second;
    first_int();
    write(model).step = 2;
    write(model).bins.assign(9, 3);
    EXPECT_EQ(first_int(), 2);
  }
  EXPECT_EQ(first_int(), 2);
  EXPECT_EQ(*peek(bins_of(model) + 8), 3);
  ASSERT_CUDA(cudaDeviceReset());
  EXPECT_EQ(first_int(), 2);
}

TEST_F(HostWrites, AreSentOnlyForKernelsThatMayReachThem) {
  Model& model = define_constant();
  Model& other = define_file<Model>("other", constant_symbol(1), model_fields);
  const void* const reached[] = {&model};
  const cuctor::Kernel kernel{reinterpret_cast<const void*>(read_first), reached, 1};
  const cuctor::Code code(nullptr, 0, nullptr, 0, &kernel, 1);
  first_int();
  write(other).step = 2;
  EXPECT_EQ(logged_by(first_int), "");
  write(model).cursor = &other.step;
  EXPECT_CONTAINS(logged_by(first_int), "sent 'other' (4 bytes)");
}

using KernelWrites = WithModel;

TEST_F(KernelWrites, AreFetchedOnceAndStoringTheOldValueCounts) {
  Model& model = define_written();
  for (const int hits : {256, 3}) {
    write(model).hits = 0;
    EXPECT_EQ(in_kernel(model)->hits, 0);
    poke(&on_device(model)->hits, hits);
    poke(bins_of(model) + 3, hits);
    EXPECT_EQ(cuctor::read(model).hits, hits);
    EXPECT_EQ(logged_by([&] { EXPECT_EQ(cuctor::read(model).bins[3], hits); }), "");
  }
}

TEST_F(KernelWrites, AreNotFetchedWhereNoneCanBe) {
  Model& model = define_constant();
  first_int();
  EXPECT_EQ(logged_by([&] { cuctor::read(model); }), "");
}

TEST_F(KernelWrites, AreNotUndoneByUnannouncedWritesBesideThem) {
  Model& model =
      define_written([](Description d) { return d.written_by_kernels().always_compared(); });
  poke(&on_device(model)->hits, 7);
  model.step = 2;
  model.gain = 3;
  EXPECT_EQ(in_kernel(model)->hits, 7);
  model.step = 4;
  EXPECT_EQ(cuctor::read(model).hits, 7);
  EXPECT_EQ(model.step, 4);
  EXPECT_EQ(in_kernel(model)->step, 4);
}

TEST_F(KernelWrites, ThroughAnotherFilesPointerAreFetchedUnasked) {
  Model& model = define_written(nullptr);
  const Symbol symbol = constant_symbol(1);
  int*& sink = *static_cast<int**>(symbol.twin) = &model.hits;
  static constexpr Field fields[] = {Field::pointer("", 0, element<int>()), Field::end()};
  const cuctor::Object holder(
      describe("sink", symbol, sizeof sink).with_fields(fields).written_through());
  const cuctor::EndOfConstruction end;
  poke(&on_device(model)->hits, 7);
  EXPECT_EQ(model.hits, 7);
  sink = nullptr;
}

TEST_F(KernelWrites, CountIfAnyFileThatSharesTheStorageMayMakeThem) {
  Model& model = define_written(nullptr);
  define_as_is(describe("model", device_symbol(0), sizeof model).written_by_kernels());
  poke(&on_device(model)->hits, 7);
  EXPECT_EQ(cuctor::read(model).hits, 7);
}

TEST_F(KernelWrites, ToOneOfSeveralInstancesStopTheHostThatNamesIt) {
  std::array<void*, 2> links{};
  const auto instance = [&](int file) {
    return describe("count<int>", device_symbol(file), sizeof(int))
        .defined_inline("_Z5countIiE")
        .instantiated(&links[file])
        .written_by_kernels();
  };
  int constructions = 0;
  for (const int file : {0, 1}) define_on_host(instance(file), [&](void*) { ++constructions; });
  end_file();
  EXPECT_EQ(constructions, 1);
  ASSERT_EQ(links[1], device_symbol(0).twin);
  first_int();
  EXPECT_TRUE(failures.empty());
  cuctor::read(*static_cast<int*>(links[1]));
  ASSERT_EQ(failures.size(), 1U);
  EXPECT_CONTAINS(std::exchange(failures, {})[0].message, "2 separately compiled files");
  EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalState);
}

TEST_F(KernelWrites, ReachAFunctionThatHoldsTheObjectOpen) {
  Model& model = define_written();
  const auto simulate = [](Model& open) {
    for (int i = 1; i != 4; ++i) {
      open.step = i;
      ASSERT_CUDA(launch_copy(&on_device(open)->hits, &on_device(open)->step, sizeof(int)));
      EXPECT_EQ(open.hits, i);
    }
  };
  simulate(write(model));
  first_int();
  EXPECT_EQ(logged_by(first_int), "");
}

TEST_F(KernelWrites, ToPointersAreMovedBack) {
  Model& model = define_written();
  Model& other = define_file<Model>("other", constant_symbol(1), model_fields);
  const Results pinned;
  const std::pair<const int*, const int*> pointers[] = {
      {bins_of(model) + 2, &model.bins[2]},   {bins_of(model) + 4, model.bins.data() + 4},
      {&on_device(model)->hits, &model.hits}, {bins_of(other), other.bins.data()},
      {&on_device(other)->hits, &other.hits}, {on_device(*plain_table()) + 1, plain_table() + 1},
      {pinned.get(), pinned.get()},           {nullptr, nullptr}};
  for (const auto& [device, host] : pointers) {
    poke(&on_device(model)->cursor, device);
    EXPECT_EQ(cuctor::read(model).cursor, host);
  }
}

TEST_F(KernelWrites, ThatGrowAContainerAreRefused) {
  Model& model = define_written();
  write(model).bins.reserve(8);
  poke(reinterpret_cast<int**>(&on_device(model)->bins) + 1, bins_of(model) + 5);
  cuctor::read(model);
  ASSERT_EQ(failures.size(), 1U);
  EXPECT_CONTAINS(std::exchange(failures, {})[0].message,
                  "'model.bins' has been grown on the device");
  EXPECT_EQ(model.bins.size(), 4U);
}

TEST_F(KernelWrites, BelongToOneContextAndAreLostWithIt) {
  Model& model = define_written();
  poke(&on_device(model)->hits, 7);
  poke(bins_of(model), 7);
  EXPECT_EQ(cuctor::read(model).hits, 7);
  write(model).step = 2;
  write(model).cursor = &model.step;
  {
    const SecondContext second;
    EXPECT_EQ(in_kernel(model)->hits, 0);
    EXPECT_EQ(in_kernel(model)->step, 2);
    EXPECT_EQ(*peek(bins_of(model)), 0);
    poke(&on_device(model)->hits, 8);
    EXPECT_EQ(cuctor::read(model).hits, 8);
  }
  EXPECT_EQ(cuctor::read(model).hits, 7);
  EXPECT_EQ(model.step, 2);
  ASSERT_CUDA(cudaDeviceReset());
  EXPECT_EQ(cuctor::read(model).hits, 0);
  EXPECT_EQ(model.bins[0], 0);
  write(model).hits = 7;
  EXPECT_EQ(in_kernel(model)->hits, 7);
}

using SymbolCalls = WithModel;

cudaError_t copy_to(const void* symbol, const void* from, std::size_t size,
                    std::size_t offset = 0) {
  return cudaMemcpyToSymbol(symbol, from, size, offset);
}

TEST_F(SymbolCalls, ChangeTheHostsObjectInThatContextOnly) {
  Model& model = define_constant();
  const int loud = 9;
  ASSERT_CUDA(copy_to(&model, &loud, sizeof loud));
  EXPECT_EQ(cuctor::read(model).step, 9);
  {
    const SecondContext second;
    EXPECT_EQ(first_int(), 1);
  }
  EXPECT_EQ(first_int(), 9);
  write(model).step = 1;
  EXPECT_EQ(first_int(), 1);
}

TEST_F(SymbolCalls, ComeAfterTheHostsEarlierWritesAndReachAKeptPointer) {
  Model& model = keep(define_constant());
  first_int();
  model.step = 2;
  int value = 0;
  ASSERT_CUDA(cudaMemcpyFromSymbol(&value, static_cast<void*>(&model), sizeof value));
  EXPECT_EQ(value, 2);
  model.step = 3;
  ASSERT_CUDA(copy_to(&model, &value, sizeof value));
  EXPECT_EQ(model.step, 2);
  EXPECT_EQ(first_int(), 2);
}

TEST_F(SymbolCalls, WithTheHostsOwnObjectMoveAllThatItOwns) {
  Model& model = define_written(nullptr);
  first_int();
  model.bins.assign(50, 4);
  ASSERT_CUDA(copy_to(&model, &model, sizeof model));
  EXPECT_EQ(*peek(bins_of(model) + 49), 4);
  poke(bins_of(model) + 49, 5);
  ASSERT_CUDA(cudaMemcpyFromSymbol(&model, static_cast<void*>(&model), sizeof model));
  EXPECT_EQ(model.bins[49], 5);
  EXPECT_EQ(copy_to(&model, &model, 2 * symbol_size), cudaErrorInvalidValue);
}

TEST_F(SymbolCalls, RelocateThePointersOfAnotherObject) {
  Model& model = define_constant();
  Model copy;
  std::vector<int>().swap(copy.bins);
  copy.cursor = &copy.hits;
  ASSERT_CUDA(copy_to(&model, &copy, sizeof copy));
  EXPECT_EQ(in_kernel(model)->cursor, &on_device(model)->hits);
}

TEST_F(SymbolCalls, MayLeaveAHostAddressOnlyUntilALaunch) {
  Model& model = define_constant();
  // Not the first, which could be where `pointer` ends.
  int on_host[2] = {};
  const int* pointer = &on_host[1];
  ASSERT_CUDA(
      copy_to(&model, static_cast<void*>(&pointer), sizeof pointer, offsetof(Model, cursor)));
  EXPECT_CONTAINS(refusal(), "a copy to its symbol left a host address in 'model.cursor'");
  pointer = nullptr;
  ASSERT_CUDA(
      copy_to(&model, static_cast<void*>(&pointer), sizeof pointer, offsetof(Model, cursor)));
  EXPECT_EQ(first_int(), 1);
}

TEST_F(SymbolCalls, WhatArrivesByTheDeviceAddressIsNotOverwritten) {
  Model& model = define_constant();
  void* address = nullptr;
  ASSERT_CUDA(cudaGetSymbolAddress(&address, static_cast<void*>(&model)));
  write(model).step = 2;
  write(model).gain = 2;
  ASSERT_CUDA(cudaMemset(&static_cast<Model*>(address)->hits, 1, sizeof(int)));
  EXPECT_EQ(in_kernel(model)->hits, 0x01010101);
  EXPECT_EQ(cuctor::read(model).hits, 0x01010101);
}

class InlineObject : public Runtime {
 protected:
  void define_in_two_files(const Refine& refine) {
    for (const Symbol symbol : {constant_symbol(0), constant_symbol(1), constant_symbol(0)}) {
      define_as_is(refine(
          describe("model", symbol, sizeof(Model)).with_fields(model_fields).on_host_at(&model)));
      end_file();
    }
  }

  static Model& in_file(int index) { return *static_cast<Model*>(constant_symbol(index).twin); }

  static inline Model model;
};

TEST_F(InlineObject, MayBeConstructedBetweenTwoLaunchesOfItsFilesInitializers) {
  static int variable;
  variable = 0;
  define_as_is(describe("variable", constant_symbol(0), sizeof variable).on_host_at(&variable));
  EXPECT_EQ(first_int(), 0);
  variable = 7;
  EXPECT_EQ(first_int(), 7);
}

TEST_F(InlineObject, HasOneValueInAllItsSymbols) {
  define_in_two_files(&Description::always_compared);
  write(model).bins[2] = 5;
  write(model).cursor = &model.hits;
  const int step = 9;
  ASSERT_CUDA(copy_to(&model, &step, sizeof step));
  for (const int file : {0, 1}) {
    EXPECT_EQ(in_kernel(in_file(file))->step, 9);
    EXPECT_EQ(in_kernel(in_file(file))->cursor, &on_device(in_file(file))->hits);
    EXPECT_EQ(*peek(in_kernel(in_file(file))->bins.data() + 2), 5);
  }
  EXPECT_EQ(cuctor::read(model).step, 9);
  std::size_t size = 0;
  EXPECT_CUDA(cudaGetSymbolSize(&size, static_cast<void*>(&model)));
  ASSERT_CUDA(cudaDeviceReset());
  for (const int file : {0, 1}) EXPECT_EQ(in_kernel(in_file(file))->step, 1);
}

TEST_F(InlineObject, IsRefusedIfKernelsMayWriteOneOfSeveralSymbols) {
  define_in_two_files(&Description::written_by_kernels);
  EXPECT_CONTAINS(refusal(cudaErrorIllegalState), "-rdc=true");
}

}  // namespace
}  // namespace fixture

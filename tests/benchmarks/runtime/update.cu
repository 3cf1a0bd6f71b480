#define CUCTOR_GENERATED 3
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>

#include <array>
#include <vector>

#include "benchmark.h"

namespace benchmark {

cudaError_t copy_to_symbol_by_hand(const void*, const void*, size_t, size_t, cudaMemcpyKind,
                                   cudaStream_t) __asm__("__real_cudaMemcpyToSymbolAsync");
cudaError_t copy_from_symbol_by_hand(void*, const void*, size_t, size_t,
                                     cudaMemcpyKind) __asm__("__real_cudaMemcpyFromSymbol");

namespace {

using namespace cuctor;

using Settings = std::array<float, 16>;
using Table = std::vector<float>;

constexpr Field settings_fields[] = {Field::scalars(0, 16, sizeof(float)), Field::end()};
constexpr Field table_fields[] = {Field::vector("", 0, {sizeof(float), alignof(float), plain}),
                                  Field::end()};

__constant__ Storage<Settings> settings;
__constant__ Storage<Table> table;
__device__ Storage<Settings> totals;
__global__ void step() {}

/// Each step runs `before`, launches, and runs `after`. The time includes the device's work.
template <class Before, class After>
double time_steps(int count, Launch launch, cudaStream_t stream, Before before, After after) {
  require(cudaDeviceSynchronize());
  const double seconds = seconds_of([&] {
    for (int i = 0; i != count; ++i) {
      before();
      require(launch(reinterpret_cast<void*>(step), 1, 1, nullptr, 0, stream));
      after();
    }
    require(cudaDeviceSynchronize());
  });
  return seconds / count;
}

void do_nothing() {}

void measure_small_change(const std::string& where, cudaStream_t stream) {
  const Object object(built_on_host<Settings>({"settings", __FILE__, __LINE__}, Memory::constant,
                                              &settings, nullptr)
                          .with_fields(settings_fields));
  const EndOfConstruction end;
  float time = 0;
  Settings mirror{};
  const auto change = [&] { write(settings.object()).fill(++time); };
  const auto change_by_hand = [&] {
    mirror.fill(++time);
    require(copy_to_symbol_by_hand(&settings, &mirror, sizeof mirror, 0, cudaMemcpyHostToDevice,
                                   stream));
  };
  compare(("A step that changes 64 bytes, " + where).c_str(), 501, 1e6, "us",
          [&] { return time_steps(200, cudaLaunchKernel, stream, change, do_nothing); },
          [&] { return time_steps(200, launch_by_hand, stream, change_by_hand, do_nothing); });
  require(cuctor::finalize());
}

void measure_large_vector() {
  constexpr std::size_t size = 16 << 20;
  const Object object(
      built_on_host<Table>({"table", __FILE__, __LINE__}, Memory::constant, &table,
                           [](void* at) { ::new (at) Table(size / sizeof(float), 1); })
          .with_fields(table_fields)
          .destroyed_by(destroy_on_host<Table>));
  const EndOfConstruction end;
  Table mirror = table.object();
  void* on_device = nullptr;
  require(cudaMalloc(&on_device, size));
  std::size_t index = 0;
  const auto next_index = [&] { return index = (index + 123'457) % mirror.size(); };
  const auto change = [&] { ++write(table.object())[next_index()]; };
  const auto change_by_hand = [&] {
    ++mirror[next_index()];
    require(cudaMemcpyAsync(on_device, mirror.data(), size, cudaMemcpyHostToDevice));
  };
  compare(
      "A step that changes one element of a 16 MB vector", 21, 1e3, "ms",
      [&] { return time_steps(10, cudaLaunchKernel, nullptr, change, do_nothing); },
      [&] { return time_steps(10, launch_by_hand, nullptr, change_by_hand, do_nothing); });
  require(cudaFree(on_device));
  require(cuctor::finalize());
}

void measure_fetch() {
  const Object object(
      built_on_host<Settings>({"totals", __FILE__, __LINE__}, Memory::device, &totals, nullptr)
          .with_fields(settings_fields)
          .written_by_kernels());
  const EndOfConstruction end;
  Settings mirror{};
  const auto fetch = [] { read(totals.object()); };
  const auto fetch_by_hand = [&] {
    require(copy_from_symbol_by_hand(&mirror, &totals, sizeof mirror, 0, cudaMemcpyDeviceToHost));
  };
  compare(
      "A step that reads 64 bytes back", 101, 1e6, "us",
      [&] { return time_steps(100, cudaLaunchKernel, nullptr, do_nothing, fetch); },
      [&] { return time_steps(100, launch_by_hand, nullptr, do_nothing, fetch_by_hand); });
  require(cuctor::finalize());
}

}  // namespace

void measure_updates() {
  cudaStream_t created = nullptr;
  measure_small_change("default stream", nullptr);
  {
    // Streams are noted only while there are objects, as there are from a program's start.
    const Object object(
        built_on_host<Table>({"table", __FILE__, __LINE__}, Memory::constant, &table, nullptr));
    require(cudaStreamCreate(&created));
    measure_small_change("created stream", created);
    require(cudaStreamDestroy(created));
  }
  measure_large_vector();
  measure_fetch();
}

}  // namespace benchmark

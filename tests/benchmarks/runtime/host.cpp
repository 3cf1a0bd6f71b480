// What the runtime adds to host code that launches nothing.

#include <cuctor/detail/host_access.h>
#include <cuctor/detail/object.h>

#include <array>

#include "benchmark.h"

namespace benchmark {

void* new_by_hand(std::size_t size) __asm__("__real__Znwm");
void delete_by_hand(void* memory) __asm__("__real__ZdlPv");

namespace {

template <class Action>
double time_each(Action action) {
  constexpr int count = 100'000;
  return seconds_of([&] {
           for (int i = 0; i != count; ++i) action(i);
         }) /
         count;
}

/// With a thousand other allocations live.
double time_allocation(void* (*allocate)(std::size_t), void (*release)(void*)) {
  std::array<void*, 1000> live{};
  const double seconds = time_each([&](int i) {
    void*& memory = live[i % live.size()];
    release(memory);
    memory = allocate(64);
  });
  for (void* memory : live) release(memory);
  return seconds;
}

}  // namespace

void measure_host_costs() {
  static int value = 0;
  measure("Naming an object to read it", 21, 1e9, "ns",
          [] { return time_each([](int) { cuctor::read(value); }); });
  measure("Naming an object to write it", 21, 1e9, "ns",
          [] { return time_each([](int i) { cuctor::write(value) = i; }); });
  const cuctor::RecordAllocations recording;
  compare(
      "A new and a delete of 64 bytes, while they are recorded", 21, 1e9, "ns",
      [] { return time_allocation(operator new, operator delete); },
      [] { return time_allocation(new_by_hand, delete_by_hand); });
}

}  // namespace benchmark

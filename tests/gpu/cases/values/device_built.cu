// Objects that the device builds. The first case must act before any launch.
#include <cstdint>

#include "expect.cuh"

// A constructor runs before main, so it cannot see what main assigns to a managed variable.
namespace managed_changed_in_main {
__managed__ int level = 1;
struct Snapshot { int seen; __device__ Snapshot() : seen(level) {} };
__device__ Snapshot defaults;
__global__ void check() { SAME(defaults.seen, 1); }
void run() { level = 5; RUN(check); }
}  // namespace managed_changed_in_main

// A device constructor sees the value of its own turn, not what a later global makes of it.
namespace changed_by_reference_later {
struct Settings { int level; Settings() : level(1) {} };
__constant__ Settings settings;
struct Snapshot { int level; __device__ Snapshot() : level(settings.level) {} };
__device__ Snapshot defaults;
bool tune(Settings& s) { s.level = 5; return true; }
const bool tuned = tune(settings);
__global__ void check() { SAME(settings.level, 5); SAME(defaults.level, 1); }

void run() { RUN(check); }
}  // namespace changed_by_reference_later

// A constructor that reads another object as bytes sees its value.
namespace checksum_of_device_built {
struct Key { int word[2]; __device__ Key() : word{3, 4} {} };
__device__ Key key;
__host__ __device__ int checksum(const void* data, int size) {
  int sum = 0;
  for (int i = 0; i < size; ++i) sum += static_cast<const unsigned char*>(data)[i];
  return sum;
}
__device__ int key_sum = checksum(&key, sizeof key);
__global__ void check() { SAME(key_sum, 7); }

void run() { RUN(check); }
}  // namespace checksum_of_device_built

// A constructor aligns its own buffer with a mask and keeps the result as a number. That number
// is an address inside the object that the kernel sees.
namespace masked_own_address {
struct Arena {
  static constexpr std::uintptr_t mask = ~std::uintptr_t(15);
  char buffer[64];
  std::uintptr_t next;
  __host__ __device__ Arena() : buffer{}, next(std::uintptr_t(&buffer[15]) & mask) {}
};

__device__ Arena arena;

__global__ void check() {
  const std::uintptr_t begin = std::uintptr_t(arena.buffer);
  assert(arena.next % 16 == 0);
  assert(arena.next >= begin && arena.next < begin + 16);
}

void run() { RUN(check); }
}  // namespace masked_own_address

// A host bit-field in a device constructor's argument is promoted to int, as in plain C++.
namespace bit_field_argument {
struct Options { unsigned border : 3; } options{1};
__device__ int margin() { return 4; }
struct Inset { float by; __device__ Inset(float x) : by(x) {} };
__constant__ Inset inset(options.border - margin());
__global__ void check() { SAME(inset.by, -3); }

void run() { RUN(check); }
}  // namespace bit_field_argument

int main() {
  managed_changed_in_main::run();
  changed_by_reference_later::run();
  checksum_of_device_built::run();
  masked_own_address::run();
  bit_field_argument::run();
}

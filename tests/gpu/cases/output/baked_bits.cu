// cuctor: --bake
// flags: -std=c++20 --use_fast_math -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror
// A baked value has, on both sides, the very bits that its constructor gives at run time.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "expect.cuh"

template <class T, class Bits>
T from_bits(Bits bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

struct Reals {
  float f[9] = {-0.0f, 1e-45f, 0.1f, 16777216.0f, 3.4028235e38f, INFINITY, -INFINITY,
                from_bits<float>(0x7fc00000U), from_bits<float>(0xffc12345U)};
  double d[5] = {-0.0, 5e-324, 1e23, std::sqrt(2.0), from_bits<double>(0xfff8000000000abcULL)};
};
struct Signaling {
  float value = from_bits<float>(0x7f800001U);
  char tag[3] = "s";
};
enum class Colour : short { red = -2 };
struct Integers {
  bool yes = true;
  char c = '\xff';
  Colour colour = Colour::red;
  int least = std::numeric_limits<int>::min();
  unsigned most = ~0U;
  long long lowest = std::numeric_limits<long long>::min();
  unsigned long long highest = ~0ULL;
  char16_t letter = u'\xffff';
  __int128 wide = -(__int128{1} << 100);
};
struct Flags {
  unsigned mode : 3 = 5, level : 9 = 300;
  int : 0;
  int sign : 2 = -1;
  char after = 'a';
};
union Either {
  char small;
  float real;
  std::uint32_t bits = 0x3fc00000;
};
struct Empty {};
struct Head {
  int first = 1;
  char last = 2;
};
class Tail : Empty, public Head {
  char in_padding = 3;
  [[no_unique_address]] Empty nothing;

 public:
  __host__ __device__ int get() const { return in_padding; }
};
#pragma pack(push, 2)
struct Packed {
  char tag = 'p';
  double value = 0.3;
};
#pragma pack(pop)
struct alignas(64) Everything {
  Reals reals;
  Integers integers[2];
  ::Flags Flags;
  Either either;
  Tail tail;
  Packed packed;
  Empty empty;
  decltype(&Head::first) member = &Head::first;
  std::array<float2, 2> points{make_float2(1, 2)};
  union {
    short x = 7;
    short y;
  };
};
template <int Size, int Step>
struct Large {
  unsigned char bytes[Size];
  Large() {
    for (int i = 0; i < Size; ++i) bytes[i] = static_cast<unsigned char>(1 + i * Step);
  }
};

__constant__ Everything everything = Everything();
__constant__ const Everything folded = Everything();
__constant__ Signaling signaling = Signaling();
__device__ Large<70003, 1> with_zeros;
__device__ Large<70005, 2> without_zeros;
__device__ Large<70001, 1> only_for_kernels;

__global__ void check(int last) { assert(only_for_kernels.bytes[last] == (1 + last) % 256); }

__global__ void copy(unsigned char* out, int which) {
  if (which == 0) memcpy(out, &everything, sizeof everything);
  if (which == 1) memcpy(out, &folded, sizeof folded);
  if (which == 2) memcpy(out, &signaling, sizeof signaling);
  if (which == 3) memcpy(out, &with_zeros, sizeof with_zeros);
  if (which == 4) memcpy(out, &without_zeros, sizeof without_zeros);
}

template <class T>
void expect_bits(const T& on_host, int which) {
  // Static storage has zeros in its padding.
  static T expected;
  assert(std::memcmp(&on_host, &expected, sizeof(T)) == 0);
  unsigned char* on_device;
  CHECK(cudaMallocManaged(&on_device, sizeof(T)));
  copy<<<1, 1>>>(on_device, which);
  CHECK(cudaDeviceSynchronize());
  assert(std::memcmp(on_device, &expected, sizeof(T)) == 0);
}

int main() {
  expect_bits(everything, 0);
  expect_bits(folded, 1);
  expect_bits(signaling, 2);
  expect_bits(with_zeros, 3);
  expect_bits(without_zeros, 4);
  RUN(check, 70000);
}

#include <complex>
#include <vector>

#include "expect.cuh"

// <algorithm>, which only Clang's <complex> includes, declares `std::equal` once more.
static std::vector<float> left{1, 2}, right{1, 2};

constexpr float taps[] = {1, 2};
static const float* last_tap = taps + 1;

__global__ void compare() {
  SAME(last_tap - taps, 1);
  assert(left == right);
  const std::complex<float> z(left[0], left[1]);
  SAME((z * z).real(), -3);
}

void check_other() { RUN(compare); }

#include <complex>
#include <vector>

#include "expect.cuh"

// <algorithm>, which only the other source includes, declares `std::equal` once more.
static std::vector<float> left{1, 2}, right{1, 2};

__global__ void compare() {
  assert(left == right);
  const std::complex<float> z(left[0], left[1]);
  SAME((z * z).real(), -3);
}

void check_other() { RUN(compare); }

// Only the library calls these members, which nvcc would then leave out of device code.
// flags: -std=c++20
#include <utility>
#include <vector>

#include "expect.cuh"

struct Counted {
  int* count;
  __host__ __device__ Counted(int* count) : count(count) {}
  __host__ __device__ Counted(const Counted& other) : count(other.count) { ++*count; }
  __host__ __device__ Counted& operator=(const Counted&) {
    *count += 10;
    return *this;
  }
};

struct Holder {
  Counted counted;
};

static std::vector<int> wanted{2, 23};

__global__ void check() {
  int count = 0;
  Holder first{&count};
  Holder second{&count};
  std::make_pair(first, second);
  SAME(count, wanted[0]);
  std::swap(first, second);
  SAME(count, wanted[1]);
}

int main() { RUN(check); }

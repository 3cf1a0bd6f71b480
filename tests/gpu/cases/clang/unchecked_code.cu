// Clang does not check what these functions name, and would have them read zeros.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I.. unchecked_code.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include <vector>

#include "expect.cuh"

#define BOTH __host__ __device__

static int seed = 1, step = 2, in_table = 3, in_lambda = 4;
static std::vector<int> samples{5, 6};

struct Base {
  int value;
  BOTH Base() : value(seed) {}
  BOTH virtual int get() const { return value; }
};
struct Derived : Base {
  BOTH Derived() {}
  BOTH int get() const override { return value + step + samples.back(); }
};

inline BOTH int listed() { return in_table; }
__device__ int (*table[])() = {listed};

__global__ void check(int zero) {
  Base base;
  Derived derived;
  SAME((zero ? &base : &derived)->get(), 18);
  SAME(table[zero](), 3);
  int (*volatile converted)() = [] { return in_lambda; };
  SAME(converted(), 4);
}

int main() {
  seed = 10;
  RUN(check, 0);
}

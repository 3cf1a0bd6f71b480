// What Clang takes and nvcc does not: overloads by side, and `constexpr` functions and lambdas with
// no mark. Clang itself leaves the host without the values of device constants.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I.. -O2 dialect.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include <algorithm>

#include "expect.cuh"

__host__ int side() { return 1; }
__device__ int side() { return 2; }

struct Probe {
  int value;
  __host__ __device__ Probe() : value(side()) {}
};
constexpr int square(int x) { return x * x; }
int from_host() { return 7; }
struct Gain {
  int value;
  __device__ Gain(int v) : value(square(v) + threadIdx.x) {}
};

__constant__ Probe probe;
__device__ int direct = side() * from_host();
__constant__ Gain gain(3);
__constant__ int seven = from_host();
__constant__ const int table[3] = {4, 5, 6};
__device__ int hits;

__global__ void check() {
  SAME(probe.value, 2);
  SAME(direct, 14);
  SAME(gain.value, 9);
  SAME(seven, 7);
}

template <class Function>
__global__ void apply(Function function) {
  function();
}

int main(int argc, char**) {
  RUN(check);
  SAME(table[argc], 5);
  hits = 10;
  RUN(apply, [] { hits += table[0]; });
  SAME(hits, 14);

  size_t size = 0;
  CHECK(cudaGetSymbolSize(&size, gain));
  SAME(size, sizeof(Gain));
  CHECK(cudaGetSymbolSize(&size, table));
  SAME(size, sizeof table);
}

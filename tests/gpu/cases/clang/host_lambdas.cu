// Of the lambdas in one host function, only those that lead to a kernel run on the device.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -w -I.. host_lambdas.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
// prints: launched 1
#include <iostream>

#include "expect.cuh"

namespace thrust {}  // Its algorithms could call any lambda.

static int scale = 2, offset = 1;
static thread_local int launches = 0;

template <class Function>
struct Job {
  Function function;
};
template <class Function>
__global__ void check(Job<Function> job) {
  SAME(job.function(5), 16);
}

int main() {
  const auto report = [] { std::cout << "launched " << ++launches << "\n"; };
  const auto scaled = [](int x) { return scale * x; };
  const auto shifted = [scaled](int x) { return scaled(x) + offset; };
  scale = 3;
  RUN(check, Job<decltype(shifted)>{shifted});
  report();
}

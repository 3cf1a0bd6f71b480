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

template <class Work>
void twice(Work work) {
  work();
  work();
}

__constant__ const int weights[] = {1, 2};
__device__ int counts[] = {3};
__global__ void check_address(const int* at) { SAME(*at, 3); }
template <class Function>
__global__ void call(Function function) { function(); }

int main(int one, char**) {
  twice([] {
    static std::string log = "a";
    log += 'b';
    RUN(check_address, counts);
  });
  RUN(call, [weight = weights[one]] __device__() { SAME(weight, 2); });

  const auto report = [] { std::cout << "launched " << ++launches << "\n"; };
  const auto scaled = [](int x) { return scale * x; };
  const auto shifted = [scaled](int x) { return scaled(x) + offset; };
  scale = 3;
  RUN(check, Job<decltype(shifted)>{shifted});
  report();
}

// Kernels write through each kind of call that does not name its function.
#include "expect.cuh"

__device__ int by_lambda, by_generic_lambda, by_static_member;

struct Operations {
  __device__ static void increment(int& n) { ++n; }
};

struct Base {
  __host__ __device__ virtual void step() {}
};
struct Counter : Base {
  int steps;
  Counter() : steps(1) {}
  __host__ __device__ void step() override { ++steps; }
};
__device__ Counter counter;

__global__ void run(Operations operations) {
  void (*plain)(int&) = [](int& n) { ++n; };
  plain(by_lambda);
  int (*generic)(int) = [](auto n) { return by_generic_lambda += n; };
  generic(1);
  const auto selected = [&] { return operations.increment; }();
  selected(by_static_member);
  void (Base::*member)() = &Base::step;
  (counter.*member)();
}

int main() {
  by_lambda = by_generic_lambda = by_static_member = 1;
  RUN(run, Operations());
  SAME(by_lambda, 2);
  SAME(by_generic_lambda, 2);
  SAME(by_static_member, 2);
  SAME(counter.steps, 2);
}

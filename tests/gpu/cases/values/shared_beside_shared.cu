// Of two __shared__ objects of one class, the kernel sets a member only in the first.
#include "expect.cuh"

struct Tally {
  int limit;
  int count;
  __device__ Tally() : limit(77), count(0) {}
  __device__ void start() { count = 1; }
};

__global__ void expect() {
  __shared__ Tally by_hand;
  __shared__ Tally constructed;
  by_hand.limit = 5;
  by_hand.start();
  constructed.start();
  SAME(by_hand.limit + by_hand.count, 6);
  SAME(constructed.limit + constructed.count, 78);
}

int main() { RUN(expect); }

// A method reads its object after its argument, which launches, has been evaluated.
#include "expect.cuh"

struct Stats {
  int sum;
  Stats() : sum(0) {}
  int mean(int samples) const { return sum / samples; }
};

__device__ Stats stats;

__global__ void sample() { stats.sum += 10; }

int run_batch(int count) {
  for (int i = 0; i < count; ++i) RUN(sample);
  return count;
}

int main() { SAME(stats.mean(run_batch(4)), 10); }

// A shared pointer runs a destructor, which launches while a reference is held.
#include <memory>

#include "expect.cuh"

static int releases;
__global__ void count() { ++releases; }

struct Batch {
  ~Batch() { RUN(count); }
};

void release(std::shared_ptr<Batch>& batch) {
  const int& held = releases;
  batch.reset();
  SAME(held, 1);
}

int main() {
  auto batch = std::make_shared<Batch>();
  release(batch);
}

// cuctor: --bake
// A baked const object is not folded if a copy to its symbol could change it.
#include "expect.cuh"

struct Gain {
  int value;
  Gain(int half) : value(2 * half) {}
};

__constant__ const Gain by_name(1), by_pointer(2);
__device__ const Gain by_kernel(3);
namespace app {
__device__ const Gain folded(4);
}

void overwrite(const void* symbol, const Gain& gain) {
  CHECK(cudaMemcpyToSymbol(symbol, &gain, sizeof gain));
}

__global__ void tell(const Gain** address) { *address = &by_kernel; }

__global__ void check() {
  assert(by_name.value == 10 && by_pointer.value == 10 && by_kernel.value == 10);
  assert(app::folded.value == 8);
}

int main() {
  const Gain other(5);
  CHECK(cudaMemcpyToSymbol(by_name, &other, sizeof other));
  overwrite(&by_pointer, other);
  const Gain** address;
  CHECK(cudaMallocManaged(&address, sizeof *address));
  RUN(tell, address);
  CHECK(cudaMemcpy(const_cast<Gain*>(*address), &other, sizeof other, cudaMemcpyDefault));
  RUN(check);
  assert(app::folded.value == 8);
}

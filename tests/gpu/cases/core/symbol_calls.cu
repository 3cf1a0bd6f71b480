// The user's own symbol calls see the constructed value, and a later first
// launch does not overwrite what the user wrote.
#include "expect.cuh"

struct Gain {
  float value;
  Gain(float half) : value(2 * half) {}
};

__constant__ Gain gain(21);

__global__ void expect_gain(float wanted) { assert(gain.value == wanted); }

int main() {
  float value = 0;
  CHECK(cudaMemcpyFromSymbol(&value, gain, sizeof value));
  assert(value == 42);
  size_t size = 0;
  CHECK(cudaGetSymbolSize(&size, gain));
  assert(size == sizeof(Gain));

  CHECK(cudaDeviceReset());
  const Gain own(4);
  CHECK(cudaMemcpyToSymbol(gain, &own, sizeof own));
  RUN(expect_gain, 8);

  CHECK(cudaDeviceReset());
  void* address = nullptr;
  CHECK(cudaGetSymbolAddress(&address, gain));
  CHECK(cudaMemcpy(address, &own, sizeof own, cudaMemcpyHostToDevice));
  RUN(expect_gain, 8);
}

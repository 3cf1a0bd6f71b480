// The host follows pointers that constructors and initializers stored, after the device's value has
// changed.
#include "expect.cuh"

struct Gain {
  int value;
  Gain() : value(1) {}
};

__constant__ Gain by_constructor, by_argument;
__device__ Gain by_function;

struct Links {
  const Gain* first;
  const Gain* second;
  explicit Links(const Gain* second) : first(&by_constructor), second(second) {}
};

static __device__ Links links(&by_argument);

static const Gain* find() { return &by_function; }
static const Gain* const found = find();

struct Amplifier : virtual Gain {};

__device__ Amplifier amplifier;
__device__ const Gain* virtual_base = &amplifier;

struct Layer {
  int (*activation)(int);
  int gain;
};

__device__ int square(int x) { return x * x; }

__device__ Layer layer = {square, 1};

__global__ void raise_gain() { by_function.value = layer.gain * layer.activation(2) * virtual_base->value; }

int main() {
  const int two = 2, three = 3;
  CHECK(cudaMemcpyToSymbol(by_constructor, &two, sizeof two));
  CHECK(cudaMemcpyToSymbol(by_argument, &three, sizeof three));
  SAME(links.first->value, 2);
  SAME(links.second->value, 3);
  layer.gain = 3;
  RUN(raise_gain);
  SAME(found->value, 12);
}

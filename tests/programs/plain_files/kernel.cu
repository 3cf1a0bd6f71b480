// Compiled by nvcc alone, so only the link can tell that host code uses these variables.
#include <cuctor/detail/object.h>

#include "stand_in.h"

__attribute__((visibility("default"))) __constant__ int stride;
__attribute__((visibility("default"))) __device__ int total;

// Registered as a rewritten object is that other files can name.
__device__ int object;
static const cuctor::Object registration(cuctor::Description{
    {"object", __FILE__, __LINE__}, cuctor::Memory::device, &object, sizeof object, false, nullptr}
                                             .written_by_kernels()
                                             .always_compared());
static const cuctor::EndOfConstruction end;

__global__ void add() {
  total += stride;
  object += stride;
}

static int& on_device(int& variable) { return *static_cast<int*>(stand_in::symbol(&variable)); }

void launch() {
  stand_in::emulate(add, [] {
    on_device(total) += on_device(stride);
    on_device(object) += on_device(stride);
  });
  add<<<1, 1>>>();
}

// Constructors that the compiler's passes see differently.
#include <nv/target>

#include "expect.cuh"

// A host constructor may call a host function whose definition the device pass does not see.
namespace host_function_hidden_from_device {
float half_gain();
#ifndef __CUDA_ARCH__
float half_gain() { return 21; }
#endif

struct Gain {
  float value;
  Gain() : value(2 * half_gain()) {}
};

__constant__ Gain gain;

__global__ void check() { SAME(gain.value, 42); }

void run() { RUN(check); }
}  // namespace host_function_hidden_from_device

// A constructor whose body is hidden from the device pass, the usual way to quiet nvcc, still
// gives its object the plain C++ value.
namespace host_only_body {
struct Limit {
  int value;
  __host__ __device__ Limit() {
#ifndef __CUDA_ARCH__
    value = 17;
#endif
  }
};

__constant__ Limit limit;

__global__ void check() { assert(limit.value == 17); }

void run() {
  RUN(check);
}
}  // namespace host_only_body

// A constructor that picks its value with a macro of <nv/target> gives the object the value that
// the same constructor gives in a kernel.
namespace target_macro {
struct Tuning {
  int tile;
  __host__ __device__ Tuning() {
#if NV_TARGET_MINIMUM_SM_INTEGER >= 50
    tile = 128;
#else
    tile = 16;
#endif
  }
};

__constant__ Tuning tuning;

__global__ void check() {
  assert(Tuning().tile == 128);
  assert(tuning.tile == 128);
}

void run() { RUN(check); }
}  // namespace target_macro

int main() {
  host_function_hidden_from_device::run();
  host_only_body::run();
  target_macro::run();
}

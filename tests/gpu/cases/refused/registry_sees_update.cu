// A constant object that only the device can build has no final address to put in a registry.
// refused: op
#include "expect.cuh"

struct Op;
struct Registry { const Op* ops[4]; int count; __device__ void add(const Op* op) { ops[count++] = op; } };
__device__ Registry registry;
__device__ void enroll(const Op* op) { registry.add(op); }
struct Op { int gain; __device__ Op(int g) : gain(g) { enroll(this); } };
__constant__ Op op(1);
__global__ void check() { SAME(op.gain, 9); SAME(registry.ops[0]->gain, 9); }
int main() { const int nine = 9; CHECK(cudaMemcpyToSymbol(op, &nine, sizeof nine)); RUN(check); }

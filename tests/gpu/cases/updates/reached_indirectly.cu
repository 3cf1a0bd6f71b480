// Kernels and the C library get at objects that they do not name.
#include <cstring>

#include "expect.cuh"

__device__ int freed;
struct Base {
  __device__ virtual ~Base() {}
};
struct Counted {
  __device__ ~Counted() { ++freed; }
};
static int released;
struct Derived : Base {
  Counted member;
  __device__ static void operator delete(void* at) { ++released, ::operator delete(at); }
};
__device__ Base* object;

static float gain = 1;
__device__ float (*scale)(float);

static float *in, *out;
static char line[16] = "a,b,c";

__global__ void install() {
  object = new Derived;
  scale = [](auto x) { return gain * x; };
}
__global__ void drop() { delete object; }
__global__ void check_scale(float expected) { SAME(scale(2), expected); }
__global__ void produce() { out[0] += 1; }
__global__ void check_input(float number, char letter) { assert(in[0] == number && line[3] == letter); }

__device__ int slots[2];
__device__ int* found;
__global__ void publish() {
  using Word = unsigned long long;
  atomicCAS(reinterpret_cast<Word*>(&found), 0, reinterpret_cast<Word>(&slots[1]));
}
__global__ void claim() { *found = 7; }

__device__ int field[2];
__device__ void point() {
  extern __shared__ int* rows[];
  rows[0] = field;
}
__global__ void add_through_shared() {
  extern __shared__ int* same_rows[];
  point();
  same_rows[0][1] += 4;
}

int main() {
  RUN(publish);
  RUN(claim);
  SAME(slots[1], 7);
  add_through_shared<<<1, 1, 64>>>();
  SAME(field[1], 4);

  RUN(install);
  SAME(freed, 0);
  released = 10;
  RUN(drop);
  SAME(freed + released, 12);

  RUN(check_scale, 2);
  gain = 3;
  RUN(check_scale, 6);

  float* buffer = in = out = new float[4]();
  std::strtok(line, ",");
  RUN(check_input, 0, ',');
  RUN(produce);
  SAME(buffer[0], 1);
  std::strtok(nullptr, ",");
  RUN(check_input, 1, 0);
}

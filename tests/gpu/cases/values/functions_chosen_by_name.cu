// A host-only constructor chooses a library function, a template's instance and a method.
#include <string>

#include "expect.cuh"

template <int N>
__host__ __device__ float times(float x) {
  return N * x;
}

struct Pipeline {
  float (*first)(float);
  float (*second)(float);
  float (Pipeline::*third)(float) const;
  float bias = 1;
  __host__ __device__ float shift(float x) const { return x + bias; }
  explicit Pipeline(const std::string& name)
      : first(name == "sqrt" ? sqrtf : fabsf), second(times<3>), third(&Pipeline::shift) {}
};

__constant__ Pipeline pipeline("sqrt");

__global__ void expect() {
  SAME((pipeline.*pipeline.third)(pipeline.second(pipeline.first(16))), 13);
  assert(pipeline.second == &times<3>);
}

int main() { RUN(expect); }

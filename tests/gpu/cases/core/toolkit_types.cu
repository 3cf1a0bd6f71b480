// Scalars and the toolkit's own types, whose definitions nobody can edit.
#include <cuda_fp16.h>
#include <thrust/complex.h>

#include "expect.cuh"

__constant__ float3 up = make_float3(0, 1, 0);
__constant__ double root_two = std::sqrt(2.0);
__constant__ __half half_of_one = __float2half(0.5f);
__constant__ thrust::complex<float> roots[2] = {{0, 1}, {0, -1}};

__global__ void check() {
  assert(up.y == 1 && close_to(root_two * root_two, 2));
  assert(__half2float(half_of_one) == 0.5f && (roots[0] * roots[1]).real() == 1);
}

int main() { RUN(check); }

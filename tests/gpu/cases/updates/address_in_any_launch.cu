// A launch's own argument may find its address in any way that reads no memory.
#include <array>

#include "expect.cuh"

struct Cell {
  float value;
};
__device__ float numbers[4] = {1, 2, 3, 4};
__device__ float rows[2][2] = {{1, 2}, {3, 4}};
__device__ Cell cells[2] = {{1}, {3}};
__device__ std::array<float, 4> table = {1, 2, 3, 4};

__global__ void check(const float* at) { SAME(*at, 3); }

__global__ void check_bits(unsigned bits) { SAME(__uint_as_float(bits), 3); }

__host__ __device__ void on_both_sides() {
#ifndef __CUDA_ARCH__
  RUN(check, numbers + 2);
#endif
}

int main() {
  RUN(check, &reinterpret_cast<float2*>(numbers)[1].x);
  RUN(check, *(rows + 1));
  RUN(check, &(cells + 1)->value);
  RUN(check, &table[2]);
  RUN(check, table.data() + 2);
  on_both_sides();
  RUN(check_bits, __builtin_bit_cast(unsigned, numbers[2]));
}

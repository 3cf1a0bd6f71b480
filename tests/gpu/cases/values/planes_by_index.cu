// Adjacent pointer members are indexed from the first, as vector classes do with x, y and z.
#include <vector>

#include "expect.cuh"

struct Image {
  std::vector<float> storage{1, 2, 3};
  const float *red = &storage[0], *green = &storage[1], *blue = &storage[2];
  __host__ __device__ const float* plane(int i) const { return (&red)[i]; }
};

__device__ Image image;

__global__ void expect(int i) { SAME(*image.plane(i), 3); }

int main() { RUN(expect, 2); }

// Only Thrust's kernels run these constructors.
#include <thrust/device_vector.h>

#include "expect.cuh"

struct Masses {
  float* of = new float[2]{3, 4};
};
__constant__ Masses masses;
__device__ int next_id;
static float default_charge = 1;

struct Particle {
  float mass = 0;
  __host__ __device__ Particle() : mass(masses.of[1]) {
#ifdef __CUDA_ARCH__
    atomicAdd(&next_id, 1);
#endif
  }
};
struct Ion {
  float charge = default_charge;
};

template <class T>
float first_number_in(const thrust::device_vector<T>& items) {
  float number = 0;
  CHECK(cudaMemcpy(&number, items.data().get(), sizeof number, cudaMemcpyDeviceToHost));
  return number;
}

int main() {
  next_id = 10;
  default_charge = 2;
  SAME(first_number_in(thrust::device_vector<Particle>(4)), 4);
  SAME(first_number_in(thrust::device_vector<Ion>(4)), 2);
  SAME(next_id, 14);
}

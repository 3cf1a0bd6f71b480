// A table that only the device pass marks is one variable on each side, as with nvcc alone.
#include "expect.cuh"

#ifdef __CUDA_ARCH__
#define TABLE static __constant__
#else
#define TABLE static const
#endif

TABLE int primes[3] = {2, 3, 5};

__host__ __device__ int prime(int i) { return primes[i]; }

struct Product {
  int value;
  Product() : value(prime(0) * prime(2)) {}
};

__constant__ Product product;

__global__ void check(int i) { SAME(product.value + prime(i), 13); }

int main() {
  RUN(check, 1);
  SAME(prime(2), 5);
}

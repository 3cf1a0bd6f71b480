// Estimates the volume of the five-dimensional unit ball. Each thread has a generator that seeds
// itself, so there is no set-up kernel to write or to forget.
#include <cuctor/cuctor.h>
#include <curand_kernel.h>

#include <cmath>
#include <cstdio>

constexpr int dimensions = 5;
constexpr int block_size = 256;
constexpr int thread_count = 256 * block_size;
constexpr int samples_per_thread = 1000;
constexpr unsigned long long seed = 1234;

class Generator {
 public:
  __device__ Generator();
  __device__ float coordinate() { return 2 * curand_uniform(&state_) - 1; }

 private:
  curandState state_;
};

// The constructor is device code, so it runs in a kernel; the mark gives each element a thread.
CUCTOR_PARALLEL __device__ Generator generators[thread_count];
__device__ unsigned long long total_inside;

__device__ Generator::Generator() { curand_init(seed, this - generators, 0, &state_); }

__global__ void sample() {
  Generator& generator = generators[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned long long inside = 0;
  for (int i = 0; i < samples_per_thread; ++i) {
    float squared_length = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const float x = generator.coordinate();
      squared_length += x * x;
    }
    inside += squared_length <= 1;
  }
  atomicAdd(&total_inside, inside);
}

int main() {
  sample<<<thread_count / block_size, block_size>>>();
  unsigned long long inside = 0;
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&inside, total_inside, sizeof inside);
  if (status != cudaSuccess) {
    std::fprintf(stderr, "monte_carlo: %s\n", cudaGetErrorString(status));
    return 1;
  }

  const double samples = static_cast<double>(thread_count) * samples_per_thread;
  const double share = static_cast<double>(inside) / samples;
  const double cube = std::pow(2, dimensions);
  const double exact = std::pow(M_PI, dimensions / 2.0) / std::tgamma(dimensions / 2.0 + 1);
  std::printf("volume %.4f +- %.4f (exact: %.4f)\n", cube * share,
              cube * std::sqrt(share * (1 - share) / samples), exact);
}

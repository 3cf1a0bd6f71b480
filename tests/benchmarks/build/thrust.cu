// One object that Thrust's and CUB's algorithms read. BY_HAND selects what one writes without
// cuctor.
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cmath>
#include <cub/cub.cuh>

struct Curve {
#ifndef BY_HAND
  explicit Curve(float decibels) { set(decibels); }
#endif
  void set(float decibels) { gain = std::pow(10.0f, decibels / 20); }
  float gain;
};

#ifdef BY_HAND
__constant__ Curve curve;
#else
__constant__ Curve curve(6.0f);
#endif

struct Amplify {
  __device__ float operator()(float sample) const { return curve.gain * sample; }
};

__global__ void add_up(const float* samples, float* sum) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  const float total = Reduce(storage).Sum(samples[threadIdx.x]);
  if (threadIdx.x == 0) *sum = total / curve.gain;
}

void run(thrust::device_vector<float>& samples, float* sum) {
#ifdef BY_HAND
  Curve value;
  value.set(6.0f);
  cudaMemcpyToSymbol(curve, &value, sizeof value);
#endif
  thrust::transform(samples.begin(), samples.end(), samples.begin(), Amplify());
  thrust::sort(samples.begin(), samples.end());
  add_up<<<1, 128>>>(thrust::raw_pointer_cast(samples.data()), sum);
}

// A module with no host code, for main.c and main.py to load. It makes a tone and smooths it, one
// sample for each launch.
#include <cmath>
#include <cstdio>

// The constructor is pure, so cuctor runs it at build time and the values are in the cubin.
class SineTable {
 public:
  static constexpr int size = 8;

  SineTable() {
    for (int i = 0; i < size; ++i) values_[i] = std::sin(2 * M_PI * i / size);
  }
  __device__ float operator[](int phase) const { return values_[phase % size]; }

 private:
  float values_[size];
};

// This owns device memory, so cuctor_module_init constructs it and cuctor_module_fini destroys it.
class MovingAverage {
 public:
  __device__ explicit MovingAverage(int length) : samples_(new float[length]()), length_(length) {}
  MovingAverage(const MovingAverage&) = delete;
  MovingAverage& operator=(const MovingAverage&) = delete;
  __device__ ~MovingAverage() {
    printf("freed after %d samples\n", count_);
    delete[] samples_;
  }

  __device__ float add(float sample) {
    samples_[count_++ % length_] = sample;
    float sum = 0;
    for (int i = 0; i < length_; ++i) sum += samples_[i];
    return sum / length_;
  }

 private:
  float* samples_;
  int length_;
  int count_ = 0;
};

__constant__ SineTable sine;
__device__ MovingAverage average(3);

extern "C" __global__ void next_sample(int phase) { printf("%.3f\n", average.add(sine[phase])); }

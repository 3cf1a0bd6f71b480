// Kernels that read an unmarked table, a vector or a map, against what one would write by hand.
//
//     cuctor nvcc -O3 -arch=native ordinary_code.cu -o ordinary_code && ./ordinary_code
#include <map>
#include <vector>

#include "timing.cuh"

constexpr int taps = 64;
constexpr int cells = 1 << 22;

static float table[taps];
static std::vector<float> vector(taps);
static std::map<unsigned, float> map;

struct Span {
  const float* data;
  size_t size;
};
__constant__ float table_by_hand[taps];
__constant__ Span span_by_hand;

/// `weight` gives the weight of a tap.
template <class Weight>
__device__ void filter(const float* in, float* out, size_t count, Weight weight) {
  const unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (size_t i = 0; i != count; ++i) sum += weight(i) * in[(cell + i) % cells];
  out[cell] = sum;
}

__global__ void with_table(const float* in, float* out) {
  filter(in, out, taps, [](size_t i) { return table[i]; });
}
__global__ void with_table_by_hand(const float* in, float* out) {
  filter(in, out, taps, [](size_t i) { return table_by_hand[i]; });
}
__global__ void with_vector(const float* in, float* out) {
  filter(in, out, vector.size(), [](size_t i) { return vector[i]; });
}
__global__ void with_map(const float* in, float* out) {
  filter(in, out, map.size(), [](size_t i) { return map.at(i); });
}
__global__ void with_span_by_hand(const float* in, float* out) {
  filter(in, out, span_by_hand.size, [](size_t i) { return span_by_hand.data[i]; });
}

int main() {
  float weights[taps];
  for (int i = 0; i != taps; ++i) weights[i] = table[i] = vector[i] = map[i] = 1.0f / (i + 1);
  float* in = nullptr;
  check(cudaMalloc(&in, (2 * cells + taps) * sizeof(float)));
  check(cudaMemset(in, 0, cells * sizeof(float)));
  const Span span{in + 2 * cells, taps};
  check(cudaMemcpy(in + 2 * cells, weights, sizeof weights, cudaMemcpyHostToDevice));
  check(cudaMemcpyToSymbol(table_by_hand, weights, sizeof weights));
  check(cudaMemcpyToSymbol(span_by_hand, &span, sizeof span));

  const auto compare = [&](const char* name, auto kernel, auto by_hand) {
    const float theirs = time_of(by_hand, in, cells);
    const float ours = time_of(kernel, in, cells);
    std::printf("%-34s %7.1f us, by hand %7.1f us  %.3f\n", name, ours, theirs, ours / theirs);
  };
  compare("an unmarked table", with_table, with_table_by_hand);
  compare("a vector, against pointer and size", with_vector, with_span_by_hand);
  compare("a map, against pointer and size", with_map, with_span_by_hand);
}

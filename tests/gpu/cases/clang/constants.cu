// Clang takes these uses of the host's constants in silence. It also checks code that never runs,
// and its debug information must name nothing of the host's.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -Wno-unknown-cuda-version -std=c++17 -g -fgpu-rdc -Wcast-qual -Werror -D_GLIBCXX_ASSERTIONS -include map -include string -I.. constants.cu "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include <string_view>
#include <vector>

#include "expect.cuh"

static float low[2] = {1, 2}, high[2] = {3, 4};
constexpr const float* curves[] = {low, high};

static int hits = 7;
struct Config {
  int* counter;
  mutable int level;
};
constexpr Config config{&hits, 1};

constexpr std::string_view key = "argon";
static std::map<int, std::string> names{{18, "argon"}};

template <class T>
struct Rule {
  static const T scale;
  static inline const T nodes[2] = {1, 2};
};
template <class T>
const T Rule<T>::scale = 3;
constexpr const int* first_node = Rule<int>::nodes;

static std::vector<int> samples{1, 2};
static float gain = 2;
__device__ inline float never_called() { return samples.back() * gain; }
template <class T>
__global__ void never_instantiated(T* out) { *out = samples.empty() + gain; }
__host__ __device__ int only_on_host() { return samples.front(); }

__global__ void check(int one) {
  SAME(curves[one][one], 5);
  SAME(config.level, 3);
  SAME(key == names.at(18).c_str(), true);
  SAME(samples[one], 2);
  SAME(Rule<float>::scale * Rule<float>::nodes[one] + first_node[one], 8);
  *config.counter += one;
}

int main() {
  high[1] = 5;
  config.level = 3;
  RUN(check, only_on_host());
  SAME(hits, 8);
}

// Kernels read constants that have no mark, however they are declared and named.
// flags: -Werror all-warnings
#include "expect.cuh"

struct Vec {
  float x, y;
  __host__ __device__ Vec(float x, float y) : x(x), y(y) {}
};

struct Flags {
  unsigned low : 3;
  int high : 7;
  double weight;
};

struct Squares {
  int of[40000];
  Squares() {
    for (int i = 0; i < 40000; ++i) of[i] = i * i;
  }
};

constexpr float weights[3] = {0.25f, 0.5f, -0.0f};
constexpr Flags flags[2] = {{5, -3, 1.5}};
constexpr const char* names[2] = {"one", "three"};
const double root_two = std::sqrt(2.0);
const Squares larger_than_the_bank;
namespace {
const Vec up(0, 1);
}
template <class T>
constexpr T steps[2] = {T(1), T(2.5)};

template <int N>
class Powers {
  static constexpr int of[3] = {1, N, N * N};

 public:
  static const Vec diagonal;
  __host__ __device__ int get(int i) const { return this->of[i]; }
};
template <int N>
const Vec Powers<N>::diagonal(N, N);

struct Limit {
  static const int largest = 7;
};
const int Limit::largest;

struct Physics {
  static const float gravity;
  __host__ __device__ static float speed(float time) { return gravity * time; }
};
const float Physics::gravity = 9.5f;

struct Defaults {
  float weight = weights[1];
};

__host__ __device__ constexpr float weight_of(int i) { return weights[i]; }
static_assert(weight_of(1) == 0.5f && sizeof weights == 12, "still a constant expression");

template <class T>
__host__ __device__ const T& smaller(const T& a, const T& b) {
  return b < a ? b : a;
}

__host__ __device__ void check(int one) {
  constexpr float folded = weight_of(0);
  SAME(weight_of(one) + folded, 0.75);
  SAME(1 / weights[one + 1], -INFINITY);
  SAME(flags[one - 1].low + flags[one - 1].high + flags[one - 1].weight + flags[one].low, 3.5);
  SAME(names[one][4], 'e');
  assert(close_to(root_two * root_two, 2));
  SAME(larger_than_the_bank.of[39999 * one], 39999 * 39999);
  SAME(up.y + steps<int>[one] + steps<double>[one], 5.5);
  SAME(Powers<7>().get(2 * one) + Powers<3>().get(one) + Powers<4>().diagonal.x, 56);
  SAME(smaller(9 * one, Limit::largest), 7);
  SAME(Defaults().weight, 0.5);
  SAME(Physics::speed(one), 9.5);
  float sum = 0;
  for (const float weight : weights) sum += weight;
  SAME(sum, 0.75);
}

__global__ void kernel(int one) { check(one); }

int main(int one, char**) {
  RUN(kernel, one);
  check(one);
}

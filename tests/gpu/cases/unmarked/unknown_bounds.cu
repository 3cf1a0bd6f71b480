// An array's bound may come from an initializer that is below the kernel, or not yet instantiated.
#include "expect.cuh"

extern const int later[];
extern int rows[][2];
struct Gauss {
  static const float points[];
};

template <class T>
class Rule {
  static constexpr T weights[] = {1, 2};
  static const T nodes[];

 public:
  static inline T counts[] = {3, 4, 5};

  __host__ __device__ static constexpr T weight(int i) { return weights[i]; }
  __device__ static T sum() {
    T total = 0;
    for (const T each : weights) total += each;
    for (const T each : nodes) total += each;
    for (const T each : counts) total += each;
    return total;
  }
};
template <class T>
const T Rule<T>::nodes[] = {10, 20};

template <int... Values>
constexpr int listed[] = {Values...};

__global__ void check(int one) {
  SAME(later[one], 7);
  SAME(rows[one][one], 40);
  SAME(Gauss::points[one], 0.5);
  SAME(Rule<int>::sum(), 46);
  SAME(Rule<long>::weight(one), 2);
  SAME(Rule<short>::counts[one], 4);
  SAME((listed<5, 6, 7>[one]), 6);
}

const int later[] = {6, 7};
int rows[][2] = {{1, 2}, {3, 4}};
const float Gauss::points[] = {-0.5f, 0.5f};

__global__ void check_with_bounds() {
  int sum = 0;
  for (const int each : later) sum += each;
  SAME(sum, 13);
}

int main() {
  rows[1][1] = 40;
  ++Rule<int>::counts[0];
  RUN(check, 1);
  RUN(check_with_bounds);
}

// In C++20 most members are constexpr, and under this flag nvcc compiles those by itself.
// flags: -std=c++20 --expt-relaxed-constexpr -rdc=true
#include <map>
#include <span>
#include <string>
#include <vector>

#include "expect.cuh"

constexpr float taps[] = {1, 2, 3};
static std::vector<int> samples{4, 5, 6};
static std::map<std::string, int, std::less<>> ranks{{"first", 1}, {"second", 2}};

struct Filter {
  std::span<const float> weights;
  Filter() : weights(taps) {}
};
__constant__ Filter filter;

__global__ void check() {
  SAME(filter.weights[2] + (filter.weights.data() == taps), 4);
  SAME(std::span(samples).subspan(1).front() + samples.at(2), 11);
  SAME(ranks.find("second")->second + ranks.contains("third"), 2);
}

int main() { RUN(check); }

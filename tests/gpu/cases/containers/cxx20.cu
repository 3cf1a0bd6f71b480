// In C++20 the library has constrained members and defaulted comparisons.
// flags: -std=c++20
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "expect.cuh"

struct Cell {
  int x, y;
  friend bool operator==(const Cell&, const Cell&) = default;
};

static std::map<int, int> ordered{{1, 10}, {2, 20}};
static std::unordered_map<int, int> hashed{{3, 30}};
static std::vector<Cell> path{{1, 2}}, same{{1, 2}};
static const std::vector<int> none;

__device__ std::optional<int> if_even(int number) {
  if (number % 2 != 0) return std::nullopt;
  return number;
}

__global__ void check(int key) {
  SAME(ordered.rbegin()->second, 20);
  SAME(hashed.find(key) == hashed.end(), false);
  SAME(hashed.find(key + 1) != hashed.end(), false);
  SAME(path == same, true);
  SAME(none.size(), 0);
  SAME(if_even(key).value_or(8), 8);
  std::swap(path[0].x, path[0].y);
  SAME(path[0].x, 2);
}

int main() { RUN(check, 3); }

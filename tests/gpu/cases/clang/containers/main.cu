// Each source needs its own copies of the library's headers, though one command compiles both.
// build: "$CUCTOR" "$CLANG" --cuda-path="$CUDA_ROOT" --offload-arch="$CUDAARCH" -Wno-unknown-cuda-version -std=c++17 -Wall -Wextra -Werror -I../.. -x cuda other.cu main.cu -x none "$CUDART" -ldl -lrt -pthread -o "$OUT/program"
#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "expect.cuh"

struct Cell {
  int x;
  bool operator<(const Cell& other) const;
};
inline bool Cell::operator<(const Cell& other) const { return x > other.x; }

// Classes like this rule out taking the whole library for both sides.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
  const char* what() const noexcept override { return "fault"; }
};

struct Tables {
  std::vector<int> sorted{1, 3, 5};
  std::set<Cell> cells{{1}, {7}};
  std::unordered_map<std::string, int> counts{{"a key too long to lie in place", 4}};
  std::string key = counts.begin()->first;
  std::optional<int> limit = 9;
  std::unique_ptr<int> owned = std::make_unique<int>(6);
};
__constant__ Tables tables;

__global__ void check(int last) {
  SAME(*std::lower_bound(tables.sorted.begin(), tables.sorted.end(), 2), 3);
  SAME(tables.sorted.at(tables.sorted.size() - 1), last);
  SAME(tables.cells.begin()->x + tables.cells.count({1}), 8);
  SAME(tables.counts.at(tables.key) + tables.key.find("too") + tables.key.compare(tables.key), 10);
  SAME(tables.limit.value() + *tables.owned, 15);
}

void check_other();

int main() {
  RUN(check, 5);
  tables.sorted.push_back(8);
  RUN(check, 8);
  check_other();
}

// Kernels look keys up, and see the host's insertions and removals. The host sees their writes.
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "expect.cuh"

// Its comparison is a host function, which only the container calls.
struct Cell {
  int x, y;
  bool operator<(const Cell& other) const { return x != other.x ? x < other.x : y < other.y; }
};

struct Tables {
  std::map<int, std::vector<int>> ordered;
  std::set<Cell> cells{{1, 2}, {0, 5}};
  std::multiset<int> repeats{2, 2, 3};
  std::unordered_map<std::string, int> counts;
  std::unordered_set<double> reals{0.5, 1e100};
  std::optional<std::string> note;
};

__device__ Tables tables;
__constant__ std::vector<std::string> keys;
__constant__ std::map<int, int> fixed{{1, 10}, {2, 20}};

__global__ void check(int size, int letters) {
  int expected = 0;
  for (const auto& [key, row] : tables.ordered) SAME(key + row.size(), 2 * expected++);
  SAME(expected, size);
  for (auto each = tables.ordered.rbegin(); each != tables.ordered.rend(); ++each)
    SAME(each->first, --expected);
  SAME(tables.ordered.count(size) + (tables.ordered.lower_bound(-1) == tables.ordered.begin()), 1);
  SAME(tables.cells.count({0, 5}) + tables.cells.begin()->y + tables.repeats.count(2), 8);
  SAME(tables.reals.count(1e100) + 2 * tables.reals.count(0.25), 1);
  SAME(tables.counts.size(), keys.size());
  for (const std::string& key : keys) SAME(tables.counts.at(key), key.size());
  SAME(tables.note ? tables.note->size() + tables.note->back() : 0, letters);
  int sum = fixed.find(3) == fixed.end();
  for (const auto& entry : fixed) sum += entry.second;
  SAME(sum, 31);
}

__global__ void negate() {
  for (auto& entry : tables.counts) entry.second = -entry.second;
  tables.ordered.at(3)[2] = 9;
}

int main() {
  RUN(check, 0, 0);
  for (int i = 0; i != 40; ++i) {
    tables.ordered[i].resize(i);
    keys.emplace_back(i, 'k');
    tables.counts[keys.back()] = i;
    if (i % 3 == 0) tables.note.reset();
    if (i % 3 == 1) tables.note = std::string(i, 'n');
    RUN(check, i + 1, tables.note ? int(tables.note->size()) + 'n' : 0);
  }
  tables.ordered.erase(39);
  tables.counts.erase(keys[7]);
  keys.erase(keys.begin() + 7);
  RUN(check, 39, 0);
  RUN(negate);
  SAME(tables.counts["kkkk"] + tables.ordered[3][2], 5);
}

// Iterators that jump, and C++20's function objects behind `<` and `span`.
// flags: -std=c++20 -Werror all-warnings
#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "expect.cuh"

struct Point {
  int x;
};

static std::vector<int> odd{1, 3, 5, 7, 9, 11, 13};
static std::list<int> chain{2, 4, 6};
static std::map<std::pair<int, int>, int> grid{{{0, 3}, 8}, {{3, 0}, 9}};
static std::optional<Point> best;

constexpr int digits[] = {0, 1, 2};
static_assert(*std::next(digits, 2) == 2);

__global__ void check(int three) {
  SAME(*std::next(odd.begin(), three), 7);
  SAME(*std::prev(odd.end()), 13);
  SAME(std::distance(chain.begin(), chain.end()), 3);
  int count = 0;
  for (auto at = odd.begin(); at < odd.end(); ++at, ++count)
    SAME(std::lower_bound(odd.begin(), odd.end(), *at) - odd.begin(), count);
  SAME(count, 7);
  SAME(std::span<int>(odd)[three], 7);
  SAME(grid.at({three, 0}), 9);
  Point point{three};
  best = point;
  best.emplace(Point{best->x + 1});
}

int main() {
  RUN(check, 3);
  SAME(best->x, 4);
}

// Kernels make pairs and optionals, whose constructors are `constexpr` templates.
#include <map>
#include <optional>
#include <vector>

#include "expect.cuh"

enum class Axis { x, y };

static std::map<std::pair<int, Axis>, float> sparse{{{0, Axis::y}, 2}, {{1, Axis::x}, 3}};
static std::vector<std::optional<int>> slots(3);

namespace app {
__device__ float look_up(int row) { return sparse.at({row, Axis::x}); }
}  // namespace app

extern "C" __global__ void check(int row) {
  SAME(app::look_up(row), 3);
  SAME(sparse.count(std::make_pair(row, Axis::y)), 0);
  slots[row] = 7;
}

int main() {
  RUN(check, 1);
  assert(!slots[0] && slots[1] == 7);
}

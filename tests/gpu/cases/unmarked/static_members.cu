// Static members that are selected from objects, or whose templates have odd arguments.
#include <memory>

#include "expect.cuh"

struct Settings {
  static inline int limit = 2;
  int own = 1;
};
static Settings settings;
static auto current = std::make_unique<Settings>();

enum class Flags { left = 1, right = 2 };
template <Flags>
struct Table {
  static inline int size = 4;
  __host__ __device__ virtual int get() const { return size; }
  Table() { ++size; }
};
__device__ Table<Flags(3)> table;

__global__ void check() {
  SAME(settings.limit + settings.own, 6);
  SAME(current->limit, 5);
  SAME((&settings)->limit, 5);
  SAME(Settings().limit, 5);
  SAME(table.get(), 5);
}

int main() {
  settings.limit = 5;
  RUN(check);
}

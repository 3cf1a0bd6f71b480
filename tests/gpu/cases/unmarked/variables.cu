// Globals with no mark have one value on both sides, whoever writes them.
#include <vector>

#include "expect.cuh"

struct Settings {
  float step = 0.5f;
  int cells = 16;
};

struct Species {
  static std::vector<double> masses;
  __host__ __device__ double mass(int i) const { return masses[i]; }
};
std::vector<double> Species::masses;

Settings settings;
static int verbosity;
int hits;
static std::vector<int> squares(4);
static int* cursor = &verbosity;

// Only the device can build it, and it sees `settings` as it was by then.
struct Seed {
  int value;
  __device__ Seed() : value(settings.cells + 1) {}
};
__device__ Seed seed;

__global__ void expect(int cells, int level) {
  const Settings& bound = settings;
  SAME(bound.cells, cells);
  SAME(verbosity, level);
  SAME(cursor == &verbosity, true);
  SAME(seed.value, 17);
}

__global__ void weigh(Species species, int last, double mass) { SAME(species.mass(last), mass); }

__global__ void count() {
  ++hits;
  for (size_t i = 0; i != squares.size(); ++i) squares[i] += i * i;
}

// Its constructor launches before, between and after the host's writes.
static int early = std::atoi("1");
__global__ void expect_early(int value) { SAME(early, value); }
struct Launcher {
  Launcher() {
    RUN(expect_early, 1);
    early = 2;
    RUN(expect_early, 2);
  }
} launcher;

int main(int one, char**) {
  settings.cells = 32 * one;
  RUN(expect, 32, 0);
  settings.cells = 64;
  *cursor = 2;
  RUN(expect, 64, 2);

  Species species;
  species.masses = {1, 1836};
  RUN(weigh, species, 1, 1836);
  species.masses.push_back(7294);
  RUN(weigh, species, 2, 7294);

  RUN(count);
  SAME(hits + squares[3], 10);
  hits = 1;
  squares.resize(100);
  RUN(count);
  SAME(hits + squares[3] + squares[99], 2 + 18 + 99 * 99);
}

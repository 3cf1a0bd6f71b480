// flags: -std=c++20 --expt-relaxed-constexpr
// Containers that change between launches.
#include <cuctor/cuctor.h>

#include <atomic>
#include <thread>
#include <vector>

#include "expect.cuh"

// What a container owns follows the host's writes too: new elements, and changed ones.
namespace growing_table {
struct Table {
  std::vector<float> values{1, 2};
};

__constant__ Table table;

__global__ void expect_sum(float wanted) {
  float sum = 0;
  for (size_t i = 0; i < table.values.size(); ++i) sum += table.values[i];
  assert(sum == wanted);
}

void run() {
  RUN(expect_sum, 3);
  for (int i = 0; i < 1000; ++i) table.values.push_back(1);
  RUN(expect_sum, 1003);
  table.values[1] = 12;
  RUN(expect_sum, 1013);
  table.values.clear();
  RUN(expect_sum, 0);
}
}  // namespace growing_table

// An object that kernels write is moved by hand, in one call, with what it owns.
namespace both_sides_write {
struct Histogram {
  int total = 0;
  std::vector<int> bins = std::vector<int>(4);
};

__device__ Histogram histogram;

__global__ void count(int bin) { ++histogram.total, ++histogram.bins[bin]; }

void run() {
  RUN(count, 3);
  RUN(count, 3);
  CHECK(cuctor::download(histogram));
  assert(histogram.total == 2 && histogram.bins[3] == 2);
  histogram.total = 0;
  histogram.bins.assign(64, 5);
  CHECK(cuctor::upload(histogram));
  RUN(count, 63);
  CHECK(cuctor::download(histogram));
  assert(histogram.total == 1 && histogram.bins[63] == 6 && histogram.bins[3] == 5);
}
}  // namespace both_sides_write

// A launch leaves alone an object that its kernel cannot reach, while another thread changes it.
namespace unrelated_thread {
struct Step { int value; Step() : value(0) {} };
struct Table { std::vector<std::vector<int>> rows{{1}}; };

__constant__ Step step;
__constant__ Table table;

__global__ void expect_step(int wanted) { SAME(step.value, wanted); }
__global__ void expect_rows(int wanted) { SAME(table.rows.size(), wanted); }

void run() {
  RUN(expect_rows, 1);
  std::atomic<bool> done{false};
  std::thread editor([&] {
    for (int n = 0; !done; ++n) table.rows = std::vector<std::vector<int>>(n % 50, std::vector<int>(40000));
    table.rows.resize(5);
  });
  for (int i = 1; i <= 2000; ++i) {
    step.value = i;
    RUN(expect_step, i);
  }
  done = true;
  editor.join();
  RUN(expect_rows, 5);
}
}  // namespace unrelated_thread

int main() {
  growing_table::run();
  both_sides_write::run();
  unrelated_thread::run();
}

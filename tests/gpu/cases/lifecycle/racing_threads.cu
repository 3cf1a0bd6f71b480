// flags: --default-stream per-thread
// Sixteen threads make the first launch at once.
#include <atomic>
#include <thread>
#include <vector>

#include "gain.cuh"

int main() {
  for (int round = 0; round < 4; ++round) {
    std::atomic<int> waiting{16};
    std::vector<std::thread> threads;
    for (int i = 0; i < 16; ++i)
      threads.emplace_back([&] {
        --waiting;
        while (waiting > 0) std::this_thread::yield();
        RUN(expect_gain, 42);
      });
    for (std::thread& thread : threads) thread.join();
    CHECK(cudaDeviceReset());
  }
}

// One thread does all launches, while main writes through a local reference between them.
#include <atomic>
#include <thread>

#include "expect.cuh"

struct Camera {
  int frame;
};

__constant__ Camera camera;

__global__ void expect(int wanted) { SAME(camera.frame, wanted); }

std::atomic<int> requested{0}, finished{0};

void serve() {
  for (int i = 1; i <= 3; ++i) {
    while (requested != i) std::this_thread::yield();
    RUN(expect, i);
    finished = i;
  }
}

int main() {
  std::thread gpu(serve);
  Camera& view = camera;
  for (int i = 1; i <= 3; ++i) {
    view.frame = i;
    requested = i;
    while (finished != i) std::this_thread::yield();
  }
  gpu.join();
}

// Device constructors use <cmath> and the host's constants as any kernel does.
#include <cmath>

#include "expect.cuh"

constexpr float3 gravity = {0, -9.5f, 0};
constexpr float radius = 2;
constexpr int twice(int x) { return 2 * x; }

struct Camera {
  float height, fall;
  __device__ Camera(const float& distance, float angle)
      : height(distance * std::tan(angle) + sqrt(distance * distance)),
        fall(std::isfinite(angle) ? gravity.y : 0) {}
};
struct Rig {
  short count;
  Camera camera;
};

__constant__ Rig rig{twice(2), Camera(radius, 0.5f)};

__global__ void check() {
  assert(rig.count == 4 && rig.camera.fall == -9.5f);
  assert(close_to(rig.camera.height, 3.092605));
}

int main() { RUN(check); }

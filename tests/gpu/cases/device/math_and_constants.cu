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

// A lazy sum refers to its operands, so the device must make its own.
struct Sum {
  const float &a, &b;
};
__host__ __device__ Sum add(const float& a, const float& b) { return {a, b}; }
struct Total {
  float value;
  char initial;
  __device__ Total(Sum sum, const char* name) : value(sum.a + sum.b), initial(*name) {}
};
const float from_host = std::getenv("PATH") ? 3 : 0;
const char* const name = "total";

__constant__ Total total(add(from_host, 4), name);
__constant__ Rig rig{twice(2), Camera(radius, 0.5f)};

__global__ void check() {
  assert(rig.count == 4 && rig.camera.fall == -9.5f);
  assert(total.value == 7 && total.initial == 't');
  assert(close_to(rig.camera.height, 3.092605));
}

int main() { RUN(check); }

// build: "$CUCTOR" --no-runtime=app::upload_scene no_runtime.cu -o "$OUT/main.cu" -- -I..
// build: "$CUDACXX" -arch="$CUDAARCH" -I.. -Werror all-warnings "$OUT/main.cu" -o "$OUT/program"
// prints: 'scene.last' points to host memory
// With --no-runtime the output builds with nvcc alone: no header, library or flag of cuctor's.
#include "expect.cuh"

struct Vec {
  float x, y, z;
  Vec(float x, float y, float z) : x(x), y(y), z(z) {}
};

struct Camera {
  Vec eye, target;
  const Vec* focus;
  Camera() : eye(0, 1, 5), target(0, 0, -1), focus(&target) {}
};

__constant__ Camera camera;
__constant__ Vec corners[2] = {Vec(1, 2, 3), Vec(4, 5, 6)};

struct Scene {
  Camera cameras[2];
  const Vec* last = corners + 2;
  int* counter = nullptr;
  Vec offset{7, 8, 9};
};
namespace app {
__device__ const Vec up(0, 1, 0);
}
__constant__ Scene scene;

namespace app {
cudaError_t upload_scene();
}
using app::upload_scene;

__global__ void count(float x) {
  assert(scene.cameras[1].focus == &scene.cameras[1].target && scene.last[-1].z == 6);
  assert(app::up.y == 1 && scene.offset.x == x);
  ++*scene.counter;
}

__global__ void look() { assert(camera.eye.z == 5 && camera.focus->z == -1 && corners[1].y == 5); }

int main() {
  CHECK(upload_scene());
  RUN(look);
  CHECK(cudaDeviceReset());
  CHECK(upload_scene());
  RUN(look);

  int* counter;
  CHECK(cudaMallocManaged(&counter, sizeof *counter));
  *counter = 0;
  scene.counter = counter;
  scene.offset.x = -1;
  CHECK(upload_scene());
  RUN(count, -1);
  assert(*counter == 1);

  static const Vec on_host(0, 0, 0);
  scene.last = &on_host;
  assert(upload_scene() == cudaErrorInvalidDevicePointer);
}

// An accessor's reference is written after an argument has launched a kernel.
#include "expect.cuh"

struct Settings {
  float scale;
  Settings() : scale(1) {}
  void set_scale(float value) { scale = value; }
};

__constant__ Settings current;

static Settings& settings() { return current; }

__global__ void expect(float scale) { SAME(current.scale, scale); }

static float calibrate() {
  RUN(expect, 1);
  return 4;
}

int main() {
  settings().set_scale(calibrate());
  RUN(expect, 4);
}

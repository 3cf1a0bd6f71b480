// Drops balls on a floor that softens, and counts their bounces. The host sets a constant object
// and reads a device counter as it would any variable: there is no copy call.
#include <cstdio>
#include <fstream>
#include <string>

constexpr int ball_count = 256;
constexpr float time_step = 1.0f / 128;

struct Ball {
  float height, speed;
};

struct Settings {
  float gravity = 0, bounce = 0;
  int steps = 0;

  /// Takes lines of the form "gravity 9.8".
  bool read(const char* path) {
    std::ifstream file(path);
    for (std::string name; file >> name;) {
      if (name == "gravity" && file >> gravity) continue;
      if (name == "bounce" && file >> bounce) continue;
      if (name == "steps" && file >> steps) continue;
      return false;
    }
    return file.eof() && steps > 0;
  }
};

__constant__ Settings settings;
__device__ Ball balls[ball_count];
__device__ int bounces;

__global__ void advance() {
  Ball& ball = balls[threadIdx.x];
  ball.speed -= settings.gravity * time_step;
  ball.height += ball.speed * time_step;
  if (ball.height < 0 && ball.speed < 0) {
    ball.speed *= -settings.bounce;
    atomicAdd(&bounces, 1);
  }
}

bool simulate(const char* path) {
  if (!settings.read(path)) return false;
  for (int i = 0; i < ball_count; ++i) balls[i] = {1 + i / 64.0f, 0};
  for (int round = 0; round < 3; ++round) {
    bounces = 0;
    for (int step = 0; step < settings.steps; ++step) advance<<<1, ball_count>>>();
    std::printf("bounce %.3f: %d bounces\n", settings.bounce, bounces);
    settings.bounce -= 0.125f;
  }
  return true;
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "settings.txt";
  if (!simulate(path)) {
    std::fprintf(stderr, "simulation: cannot read the settings in %s\n", path);
    return 1;
  }
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) std::fprintf(stderr, "simulation: %s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

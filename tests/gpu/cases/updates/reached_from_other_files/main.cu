// This file gets at the objects of another, which never names them to it, and the other way round.
#include <vector>

#include "expect.cuh"
#include "solver.h"

extern void* context;
int level = 1;
static std::vector<float> cells{1, 2};
__attribute__((weak)) const int tuning[2] = {1, 2};

__global__ void check_own(int times, int last) {
  SAME(level, times);
  SAME(cells[1], 2 * times);
  SAME(tuning[last], 20);
  SAME(gain<float>.value, 2);
}

std::map<std::string, float*>* options = new std::map<std::string, float*>;
void tune(float& value) { value = 2; }

int main() {
  float* heat = reinterpret_cast<float*>(handle());
  expect_all(1);
  set_up();
  make_model()->step_size() = *options->at("drift") = *heat = 2;
  make_solver()->step_size() = tolerance<float>() = *knobs().at("viscosity") = 2;
  *static_cast<float*>(context) = Tunable::first->value = gain<float>.value = 2;
  expect_all(2);
  SAME(gains_made, 1);

  RUN(check_own, 1, 1);
  bind(cells.data());
  advance();
  SAME(level + cells[1], 6);
  RUN(check_own, 2, 1);
}

#include "expect.cuh"
#include "solver.h"

static float step = 1, limit = 1, viscosity = 1, density = 1, mass = 1, drift = 1, heat = 1, tuned = 1;
static __constant__ Tunable drag(1);
static const bool has_knob = (knobs()["viscosity"] = &viscosity) != nullptr;
void* context = &density;
const int tuning[2] = {10, 20};

namespace {
struct Explicit : Solver {
  float& step_size() override { return step; }
};
struct Heavy {
  static float& get() { return mass; }
};
}  // namespace
Solver* make_model() { return new Model<Heavy>; }
Solver* make_solver() { return new Explicit; }

template <class T>
T& tolerance() { return limit; }
template float& tolerance();

long handle() { return reinterpret_cast<long>(&heat); }
__attribute__((weak)) void tune(float&) {}
void set_up() {
  (*options)["drift"] = &drift;
  tune(tuned);
}

__global__ void check(float value) {
  assert(mass == value && drift == value && heat == value && tuned == value);
  SAME(step, value);
  SAME(limit, value);
  SAME(viscosity, value);
  SAME(density, value);
  SAME(drag.value, value);
  SAME(gain<float>.value, value);
}
void expect_all(float value) { RUN(check, value); }

static int* sink = &level;
static float* view;
__global__ void write_through() { ++*sink, view[1] *= 2; }
void bind(float* cells) { view = cells; }
void advance() { RUN(write_through); }

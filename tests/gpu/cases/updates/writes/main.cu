// Each side sees what the other wrote. The first case must act before any launch.
#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "expect.cuh"
#include "model.h"

// Values that are known only in main reach the next kernel, as in plain C++.
namespace from_main {
struct Settings {
  float step;
  int cells;
  Settings() : step(0.5f), cells(16) {}
  void refine() { step /= 2, cells *= 2; }
};

__constant__ Settings settings;

__global__ void expect(float step, int cells) {
  assert(settings.step == step && settings.cells == cells);
}

void run(int argc) {
  settings.cells = 100 * argc;
  RUN(expect, 0.5f, 100);
  settings.refine();
  RUN(expect, 0.25f, 200);
  settings = Settings();
  RUN(expect, 0.5f, 16);
}
}  // namespace from_main

// nvcc accepts this with a warning, and its kernel reads zeros.
namespace plain_struct {
struct Box {
  float side[3];
};

__constant__ Box box;

__global__ void expect_volume(float wanted) {
  assert(box.side[0] * box.side[1] * box.side[2] == wanted);
}

void run() {
  box = {{2, 3, 4}};
  RUN(expect_volume, 24);
  box.side[2] = 5;
  RUN(expect_volume, 30);
}
}  // namespace plain_struct

// A macro declares a constant and one accessor for both sides. main assigns through the accessor,
// and code that is shared by host and device reads through it.
namespace accessor_for_both_sides {
#define SHARED_CONSTANT(Type, name)    \
  static __constant__ Type name##_value; \
  __host__ __device__ static Type& name() { return name##_value; }

struct Mesh {
  int cells;
  double spacing;
  Mesh(int n = 8) : cells(n), spacing(1.0 / n) {}
};

SHARED_CONSTANT(Mesh, mesh)

__host__ __device__ double centre(int cell) { return (cell + 0.5) * mesh().spacing; }

__global__ void check(double wanted) { SAME(centre(1), wanted); }

void run(int argc) {
  SAME(centre(1), 0.1875);
  RUN(check, 0.1875);
  mesh() = Mesh(4 * argc);
  SAME(centre(1), 0.375);
  RUN(check, 0.375);
}
}  // namespace accessor_for_both_sides

// A write counts however it is made: by a parser, a stream, an algorithm or a kept reference.
namespace through_references {
struct Params {
  float step, gamma, mass, weights[2];
  int cells;
  Params() : step(1), gamma(1), mass(1), weights{1, 1}, cells(1) {}
};

__constant__ Params params;

void parse(Params& into) { into.step = 0.5f; }

__global__ void expect(int cells) {
  SAME(params.step + params.gamma + params.mass + params.weights[1], 10.5);
  SAME(params.cells, cells);
}

void run() {
  Params& kept = params;
  parse(params);
  std::sscanf("2", "%f", &params.gamma);
  std::istringstream("3") >> params.mass;
  std::fill(params.weights, params.weights + 2, 5.0f);
  RUN(expect, 1);
  kept.cells = 4;
  RUN(expect, 4);
}
}  // namespace through_references

// Another file writes the object, also later, through a pointer that it kept.
namespace set_in_another_file {
__constant__ Model model;

__global__ void expect(float charge, float radius) {
  assert(model.charge == charge && model.radius == radius);
}

void run() {
  attach(model);
  RUN(expect, 3, 1);
  heat();
  RUN(expect, 3, 2);
}
}  // namespace set_in_another_file

// An object with virtual functions is set from main like any other.
namespace polymorphic {
struct Force {
  __host__ __device__ virtual float at(float x) const = 0;
};

struct Spring : Force {
  float stiffness;
  __host__ __device__ explicit Spring(float stiffness = 1) : stiffness(stiffness) {}
  __host__ __device__ float at(float x) const override { return -stiffness * x; }
};

__constant__ Spring spring;
__device__ const Force* force = &spring;

__global__ void expect(float wanted) { SAME(force->at(2), wanted); }

void run(int argc) {
  RUN(expect, -2);
  spring = Spring(5.0f * argc);
  RUN(expect, -10);
}
}  // namespace polymorphic

// The host reads what a kernel wrote, and a store counts even if the host stored that value before.
namespace counter_on_both_sides {
struct Counter {
  int hits;
  Counter() : hits(0) {}
};

__device__ Counter counter;

__global__ void hit(int times) { counter.hits += times; }

void run() {
  for (int times : {256, 3}) {
    counter.hits = 0;
    RUN(hit, times);
    SAME(counter.hits, times);
  }
}
}  // namespace counter_on_both_sides

// The host and the kernels agree after a copy to the symbol, and a later write restores the default.
namespace after_a_symbol_copy {
struct Gain {
  int value;
  explicit Gain(int value = 1) : value(value) {}
};

__constant__ Gain gain;

__global__ void expect(int wanted) { SAME(gain.value, wanted); }

void run() {
  const Gain loud(9);
  CHECK(cudaMemcpyToSymbol(gain, &loud, sizeof loud));
  RUN(expect, 9);
  SAME(gain.value, 9);
  gain.value = 1;
  RUN(expect, 1);
}
}  // namespace after_a_symbol_copy

int main(int argc, char**) {
  from_main::run(argc);
  plain_struct::run();
  accessor_for_both_sides::run(argc);
  through_references::run();
  set_in_another_file::run();
  polymorphic::run(argc);
  counter_on_both_sides::run();
  after_a_symbol_copy::run();
}

// Whatever the host can construct has the value that the host gives it.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "expect.cuh"

// Host code gets a device-built object's value.
namespace host_reads_through_std_max {
struct Shape { int corners; __host__ __device__ Shape(int n) : corners(n) {} __host__ __device__ virtual int sides() const { return corners; } };
__constant__ Shape shape(6);
__global__ void check(int threads) { SAME(threads, shape.sides()); }
void run() { RUN(check, std::max(shape.corners, 1)); }
}  // namespace host_reads_through_std_max

// An object with a constexpr constructor has its value before any dynamic initializer runs.
namespace constant_init_comes_first {
struct Scale { float factor; __host__ __device__ constexpr Scale(float f) : factor(f) {} };
float scale_factor();
struct Grid { float step; Grid() : step(0.5f * scale_factor()) {} };
__constant__ Grid grid;
__constant__ Scale scale(8.0f);
float scale_factor() { return scale.factor; }
__global__ void check() { SAME(grid.step, 4); }

void run() { RUN(check); }
}  // namespace constant_init_comes_first

// Adding a virtual function to a class does not change what its constructor computes.
namespace fused_multiply_add {
struct Plain { float d; __host__ __device__ Plain(float a, float b) : d(a * a - b * b) {} };
struct Virtual : Plain { using Plain::Plain; __host__ __device__ virtual void draw() const {} };
float tenth() { return std::strtof("0.1", nullptr); }
__constant__ Plain plain(tenth(), tenth());
__constant__ Virtual with_vtable(tenth(), tenth());
__global__ void check() { SAME(plain.d, 0); SAME(with_vtable.d, 0); }

void run() { RUN(check); }
}  // namespace fused_multiply_add

// A constructor that computes in long double keeps that precision.
namespace long_double_inside {
struct Sum { double rest; __host__ __device__ Sum(double big) { long double t = big; t += 1; rest = double(t - big); } __host__ __device__ virtual void draw() const {} };
__constant__ Sum sum(std::strtod("1e17", nullptr));
__global__ void check() { SAME(sum.rest, 1); }

void run() { RUN(check); }
}  // namespace long_double_inside

// A constructor's 'new' of 16 MB gives memory, as it does in plain C++.
namespace large_new {
struct Scratch { float* data; int size; __host__ __device__ Scratch(int n) : data(new float[n]), size(n) {} };
__device__ Scratch scratch(4 << 20);
__global__ void check() { SAME(scratch.data != nullptr, true); }

void run() { RUN(check); }
}  // namespace large_new

// Objects that draw ids from one function's static counter get different ids.
namespace static_counter_both_sides {
__host__ __device__ int next_id() { static int last = 0; return ++last; }
struct Mesh { int id; Mesh() : id(next_id()) {} };
struct Light { int id; __host__ __device__ Light() : id(next_id()) {} };
__device__ Mesh mesh;
__device__ Light light;
__global__ void check() { SAME(mesh.id, 1); SAME(light.id, 2); }

void run() { RUN(check); }
}  // namespace static_counter_both_sides

// A function pointer that a host-only constructor picks is callable.
namespace function_from_host_constructor {
__host__ __device__ float halve(float v) { return v / 2; }
struct Stage { float (*f)(float); Stage() : f(halve) {} };
__constant__ Stage stage;
__global__ void check() { SAME(stage.f(8), 4); }

void run() { RUN(check); }
}  // namespace function_from_host_constructor

// A scene that the host builds as in plain C++: a factory, base pointers, a string member.
// Kernels call its virtual functions, and the host still can.
namespace host_factory {
struct Shape {
  __host__ __device__ virtual float area() const = 0;
};

struct Square : Shape {
  float side;
  std::string label;
  explicit Square(float side) : side(side), label("square") {}
  __host__ __device__ float area() const override { return side * side; }
};

struct Triangle : Shape {
  float base, height;
  Triangle(float base, float height) : base(base), height(height) {}
  __host__ __device__ float area() const override { return base * height / 2; }
};

Shape* parse(const std::string& line) {
  if (line[0] == 's') return new Square(std::stof(line.substr(2)));
  return new Triangle(std::stof(line.substr(2)), 1);
}

struct Scene {
  std::vector<Shape*> shapes;
  Shape* const* first;
  int count;
  Scene() {
    for (const char* line : {"s 2", "t 6", "s 3"}) shapes.push_back(parse(line));
    first = shapes.data(), count = int(shapes.size());
  }
};

__constant__ Scene scene;

__host__ __device__ float total_area() {
  float total = 0;
  for (int i = 0; i < scene.count; ++i) total += scene.first[i]->area();
  return total;
}

__global__ void check() { SAME(total_area(), 16); }

void run() {
  SAME(total_area(), 16);
  RUN(check);
}
}  // namespace host_factory

// A quadtree whose nodes own an array of nodes is copied to its full depth: no host pointer
// reaches the kernel.
namespace recursive_quadtree {
struct Node {
  int value = 0;
  std::unique_ptr<std::array<Node, 4>> kids;
  const Node* first_kid = nullptr;  // The same address, for code that cannot call unique_ptr.

  void split(int levels) {
    if (levels == 0) return;
    kids = std::make_unique<std::array<Node, 4>>();
    first_kid = kids->data();
    for (int i = 0; i < 4; ++i) (*kids)[i].value = 10 * value + i + 1, (*kids)[i].split(levels - 1);
  }
};

struct Quadtree {
  std::unique_ptr<Node> owner;
  const Node* root;
  Quadtree() : owner(new Node), root(owner.get()) { owner->split(2); }
};

__constant__ Quadtree tree;

__global__ void check() {
  assert(tree.root->first_kid[2].value == 3);
  assert(tree.root->first_kid[2].first_kid[3].value == 34);
}

void run() { RUN(check); }
}  // namespace recursive_quadtree

// A pointer to member that the constructor leaves alone is null, as in any static object.
namespace null_member_pointer {
struct Body { float x, y; };
struct Sort { int count; float Body::*key; Sort() : count(1) {} };
__constant__ Sort sort;
__global__ void check() { SAME(sort.key == nullptr, true); }

void run() { RUN(check); }
}  // namespace null_member_pointer

// Empty braces call an initializer-list constructor with an empty list, also as an array's element.
namespace nested_empty_braces {
struct Bag {
  int count;
  Bag(std::initializer_list<int> items) : count(int(items.size())) {}
};

__constant__ Bag bags[1] = {{}};

__global__ void check() { assert(bags[0].count == 0); }

void run() { RUN(check); }
}  // namespace nested_empty_braces

int main() {
  host_reads_through_std_max::run();
  constant_init_comes_first::run();
  fused_multiply_add::run();
  long_double_inside::run();
  large_new::run();
  static_counter_both_sides::run();
  function_from_host_constructor::run();
  host_factory::run();
  recursive_quadtree::run();
  null_member_pointer::run();
  nested_empty_braces::run();
}

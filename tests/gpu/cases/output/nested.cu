// Tables that nest still lead to each pointer, also in a base whose padding is in use.
#include "expect.cuh"

struct Leaf {
  int value = 0;
  const int* own = &value;
  __host__ __device__ int sum() const { return own == &value ? *own : -1000000; }
  void number(int& next) { value = next++; }
};

template <int Depth>
struct Tree {
  Tree<Depth - 1> left, right;
  __host__ __device__ __noinline__ int sum() const { return left.sum() + right.sum(); }
  void number(int& next) { left.number(next), right.number(next); }
};
template <>
struct Tree<0> : Leaf {};

struct Shape {
  __host__ __device__ virtual int sides() const { return 0; }
};
struct Base : virtual Shape {
  Tree<2> tree;
  char last = 1;
};
struct Derived : Base {
  char in_padding = 2;
  __host__ __device__ int sides() const override { return last + in_padding + tree.sum(); }
};

__device__ Tree<8> tree;
__device__ Derived derived;
__device__ const Shape* shape;

__global__ void check(int sum, int sides) { assert(tree.sum() == sum && shape->sides() == sides); }

int main() {
  shape = &derived;
  RUN(check, 0, 3);
  int next = 1;
  tree.number(next);
  derived.in_padding = 5;
  derived.tree.right.left.value = 10;
  RUN(check, 256 * 257 / 2, 16);
}

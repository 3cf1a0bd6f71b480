#include <vector>

#include "expect.cuh"
#include "shape.h"

struct Scene {
  std::vector<Shape> shapes{1};
  const Shape* first = shapes.data();
};

__device__ Scene scene;

__global__ void expect_owned() { SAME(scene.first->sides(), 4); }

const Shape* first_shape() { return scene.first; }

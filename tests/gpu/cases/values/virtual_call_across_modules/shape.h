#pragma once

struct Shape {
  __host__ __device__ virtual int sides() const { return 4; }
};

const Shape* first_shape();

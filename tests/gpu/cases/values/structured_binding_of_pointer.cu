// Device code reads a pointer member only through a structured binding.
#include <vector>

#include "expect.cuh"

struct Span {
  const float* data;
  int size;
};

struct Table {
  std::vector<float> values;
  Span span;
  Table() : values{1, 2, 3}, span{values.data(), 3} {}
};

__constant__ Table table;

__global__ void expect() {
  const auto& [data, size] = table.span;
  SAME(data[size - 1], 3);
}

int main() { RUN(expect); }

#pragma once
#include <vector>

struct Mesh {
  std::vector<int> storage;
  const int* indices;
  Mesh() : storage{4, 5, 6}, indices(storage.data()) {}
};

void render(const Mesh* const* slot);

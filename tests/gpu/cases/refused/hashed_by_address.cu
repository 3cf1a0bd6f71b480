// refused: lookup
// A table is keyed by the addresses of device objects, which std::hash makes numbers of.
#include <functional>

#include "expect.cuh"

struct Material {
  int id;
};

__device__ Material materials[3] = {{1}, {2}, {3}};

struct Lookup {
  int costs[251] = {};
  Lookup() {
    for (int i = 0; i < 3; ++i) costs[std::hash<const Material*>()(&materials[i]) % 251] = 10 + i;
  }
  __device__ int operator[](const Material* key) const { return costs[(size_t)key % 251]; }
};

__constant__ Lookup lookup;

__global__ void expect() { SAME(lookup[&materials[2]], 12); }

int main() { RUN(expect); }

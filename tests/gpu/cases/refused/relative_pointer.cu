// refused: blob
// A pointer is kept as its distance from itself, as offset_ptr does.
#include <cstdint>
#include <vector>

#include "expect.cuh"

template <class T>
struct Relative {
  intptr_t distance;
  void set(const T* target) { distance = (intptr_t)target - (intptr_t)this; }
  __host__ __device__ const T* get() const { return (const T*)((const char*)this + distance); }
};

struct Blob {
  std::vector<int> storage{7, 8, 9};
  Relative<int> values;
  Blob() { values.set(storage.data()); }
};

__device__ Blob blob;

__global__ void expect() { SAME(blob.values.get()[1], 8); }

int main() { RUN(expect); }

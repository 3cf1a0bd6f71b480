// The user's macros and namespaces leave generated code alone.
// flags: -DPod=1 -DN=4 -DMemory=2 -DDescription=2 -DDeclared=2
#include "expect.cuh"

struct Link {
  int value;
  const int* own;
  Link(int value) : value(value), own(&this->value) {}
  __host__ __device__ int get() const { return *own; }
};
struct Pair {
  int first, second;
  Pair(int first) : first(first), second(2 * first) {}
  __host__ __device__ int sum() const { return first + second; }
};
void* operator new(size_t size, int) { return operator new(size); }

#define new new (0)
#define value )
#define own )
#define first )
#define Pair_ Pair
#define object )
#define read(a, b, c)
#define write )
#define init )
#define upload )
#define storage )
#define size )
#define stream )
#define Object 3
#define Guarded )
#define Storage )
#define with_fields )
#define constant_memory )
#define EndOfConstruction )

namespace app {
namespace cuctor {}
namespace std {}
struct cudaError_t;
struct cudaStream_t;
void cudaMemcpyToSymbolAsync();
__constant__ Link link(Object);
__managed__ Pair_ pair(1);
__device__ int hits;
}  // namespace app

__global__ void check() {
  assert(app::link.get() == 3 && app::pair.sum() == 3 && __LINE__ == 50);
  ++app::hits;
}

int main() {
  app::hits = 4;
  RUN(check);
  assert(app::hits == 5 && __LINE__ == 57);
}

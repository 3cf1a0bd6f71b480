// flags: -rdc=true
// aborts: 'active'
// A file that only declares a plain pointer points it at another device array.
#include "expect.cuh"

extern __device__ int back[2];
extern __device__ int* active;

void check(int first);

int main() {
  check(1);
  active = back;
  check(3);
}

// A copy to the symbol that leaves a pointer to another object's host memory stops the program.
// aborts: 'params.first'
#include <vector>

#include "expect.cuh"

struct Params {
  std::vector<float> table;
  const float* first;
  explicit Params(float fill = 1) : table(4, fill), first(table.data()) {}
};

__constant__ Params params;

__global__ void expect(float wanted) { SAME(params.first[3], wanted); }

int main() {
  RUN(expect, 1);
  const Params next(8);
  CHECK(cudaMemcpyToSymbol(params, &next, sizeof next));
  RUN(expect, 8);
}

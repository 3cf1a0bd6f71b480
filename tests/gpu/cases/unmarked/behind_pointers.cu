// Kernels reach these globals only through the pointers in others.
#include <utility>

#include "expect.cuh"

struct Element {
  const char* name;
  int number;
};

const Element argon{"argon", 18};
const Element neon{"neon", 10};
const Element* const elements[] = {&argon, &neon};

static float coarse[2] = {1, 2};
static float fine[2] = {3, 4};
static float* active = coarse;
static float* spare = fine;

__global__ void check(int i, float wanted) {
  SAME(elements[i]->number + elements[i]->name[0], 10 + 'n');
  SAME(active[i], wanted);
  active[0] += 10;
}

int main() {
  RUN(check, 1, 2);
  std::swap(active, spare);
  fine[1] = 5;
  RUN(check, 1, 5);
  SAME(coarse[0], 11);
  SAME(fine[0], 13);
}

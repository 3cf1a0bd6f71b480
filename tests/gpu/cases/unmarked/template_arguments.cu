// A template's reference parameter names the global.
#include "expect.cuh"

constexpr int sobel[3] = {-1, 0, 1};
static int box[3] = {1, 1, 1};

template <auto& Weights>
__global__ void check(int i, int wanted) {
  SAME(Weights[i], wanted);
}

int main() {
  RUN(check<sobel>, 2, 1);
  box[1] = 4;
  RUN(check<box>, 1, 4);
}

// Host code uses these where no expression in a function's own body shows it.
// flags: --extended-lambda -Xcompiler -fopenmp
#include "expect.cuh"

static int by_reference, by_pointer, in_macro, reduced, by_compiler;
__device__ int bound, captured;

#define COUNT_THREADS() \
  _Pragma("omp parallel num_threads(3)") { _Pragma("omp atomic")++ in_macro; }

__global__ void check(int scale) {
  SAME(by_reference, 1 * scale);
  SAME(by_pointer, 2 * scale);
  SAME(in_macro, 3 * scale);
  SAME(reduced, 36 * scale);
  SAME(by_compiler, 4 * scale);
  bound = captured = 5 + scale;
}

template <class Function>
__global__ void call(Function function) { function(); }

void write_through_aliases() {
  int& reference = by_reference;
  [] { reference = 1; }();
  constexpr int* pointer = &by_pointer;
  [] { *pointer = 2; }();
}

int main() {
  RUN(check, 0);
  write_through_aliases();
  COUNT_THREADS();
#pragma omp parallel for reduction(+ : reduced)
  for (int i = 0; i < 9; ++i) reduced += i;
#if __has_attribute(optimize) || defined(__clang__)
  by_compiler = 4;
#endif
  RUN(check, 1);

  char sized[bound];
  SAME(sizeof sized, 6);
  const auto compare = [value = captured] __device__() { SAME(value, 6); };
  RUN(call, compare);
}

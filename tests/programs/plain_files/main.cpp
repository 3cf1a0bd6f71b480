#include <cstdio>

extern int stride;
extern int total;
extern int object;

void launch();
extern "C" int cudaMemcpyToSymbol(const void*, const void*, std::size_t, std::size_t, int);

int main() {
#if defined(WITH_SYMBOL_CALL) || defined(WITH_NO_USE)
  const int zero = 0;
  const int host_to_device = 1;
  if (cudaMemcpyToSymbol(&total, &zero, sizeof zero, 0, host_to_device) != 0) return 1;
#endif
#ifdef WITH_NO_USE
  launch();
#else
  stride = 3;
  launch();
  stride = 4;
  launch();
#ifdef WITH_OBJECT
  std::printf("%d\n", object);
#else
  std::printf("%d\n", total);
#endif
#endif
}

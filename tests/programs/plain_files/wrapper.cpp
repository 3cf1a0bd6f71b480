// A program's own wrapper of the calls behind <<<>>>, which the runtime wraps too.
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct Size {
  unsigned x, y, z;
};

#define WRAP(name)                                                                          \
  extern "C" int __real_##name(const void*, Size, Size, void**, size_t, void*);             \
  extern "C" int __wrap_##name(const void* kernel, Size grid, Size block, void** arguments, \
                               size_t shared, void* stream) {                               \
    std::fputs("launch\n", stderr);                                                         \
    return __real_##name(kernel, grid, block, arguments, shared, stream);                   \
  }

WRAP(cudaLaunchKernel)
WRAP(__cudaLaunchKernel)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

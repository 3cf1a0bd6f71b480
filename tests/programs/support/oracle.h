// What the CUDA in a generated program means in plain C++.
#pragma once

#include <cstddef>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names.
#define __constant__
#define __device__
#define __global__
#define __host__
#define __managed__
#define LAUNCH(kernel) kernel

using cudaError_t = int;
using cudaStream_t = void*;

template <class T>
cudaError_t cudaMemcpyToSymbol(T& symbol, const void* from, std::size_t size,
                               std::size_t offset = 0) {
  std::memmove(reinterpret_cast<char*>(&symbol) + offset, from, size);
  return 0;
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, std::size_t size,
                                 std::size_t offset = 0) {
  std::memmove(to, reinterpret_cast<const char*>(&symbol) + offset, size);
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

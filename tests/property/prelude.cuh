// What the random cases use. It builds as plain C++, against the stand-in, and with ON_GPU.
#pragma once

#include <math.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#ifndef __CUDACC__
#include <vector_types.h>
#undef __constant__
#undef __device__
#undef __host__
#define __constant__
#define __device__
#define __host__
#endif

__host__ __device__ constexpr int square(int n) { return n * n; }
__host__ __device__ inline int twice(int n) { return 2 * n; }
inline int on_host(int n) { return n + 1; }
inline int next() {
  static int count = 0;
  return ++count % 23;
}

inline bool is_wanted(const char* name, char** arguments) {
  if (arguments[1] == nullptr) return true;
  while (*++arguments != nullptr) {
    if (std::strcmp(*arguments, name) == 0) return true;
  }
  return false;
}

#if defined(ON_GPU) && defined(__CUDACC__)
#define READER __device__
#else
#define READER
#endif
#ifdef ON_GPU
#define ON_HOST(statement)
#else
#define ON_HOST(statement) statement
#endif

#if defined(__CUDACC__) && !defined(ON_GPU)
#include <cuda.h>

inline bool is_on_device(const void* pointer) {
  void* entry = nullptr;
  cudaGetDriverEntryPointByVersion("cuPointerGetAttribute", &entry, 12000, 0, nullptr);
  CUdeviceptr address = reinterpret_cast<CUdeviceptr>(pointer);
  return reinterpret_cast<decltype(&cuPointerGetAttribute)>(entry)(
             &address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address) == CUDA_SUCCESS;
}
#endif

struct Record {
  static constexpr int capacity = 4096;

  int count;
  double values[capacity];

  READER void add(double value) {
    if (count < capacity) values[count++] = value;
  }

  /// The stand-in could read a pointer that still leads to the host, so that is recorded too.
  template <class T>
  READER T* follow(T* pointer) {
#if defined(__CUDACC__) && !defined(ON_GPU)
    if (!is_on_device(pointer)) add(NAN);
#endif
    return pointer;
  }

  void print(const char* name) const {
    std::printf("%s:", name);
    for (int i = 0; i < count; ++i) std::printf(" %.17g", values[i]);
    std::printf("\n");
  }
};

#define SHOW(Type) READER inline void show(Record& out, const Type& v)

template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
SHOW(T) {
  out.add(v);
}

template <class T, int Count>
READER void show(Record& out, const T (&items)[Count]) {
  for (const T& item : items) show(out, item);
}

#ifdef __CUDACC__
inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorName(status));
  std::exit(1);
}

template <class T>
const T& on_device(const T& object) {
  void* address = nullptr;
  require(cudaGetSymbolAddress(&address, static_cast<const void*>(&object)));
  return *static_cast<const T*>(address);
}

template <class T>
void print_bytes(const char* name, const T& object) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(&on_device(object));
  std::printf("%s:", name);
  for (size_t i = 0; i < sizeof(T); ++i) std::printf(" %d", bytes[i]);
  std::printf("\n");
}

inline void print_from_kernel(const char* name, void (*kernel)(Record*)) {
  static Record* record = nullptr;
  if (record == nullptr) require(cudaMallocManaged(&record, sizeof(Record)));
  record->count = 0;
  kernel<<<1, 1>>>(record);
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
  record->print(name);
}
#else
#define on_device(object) object
#endif

#if defined(ON_GPU) && defined(__CUDACC__)
#define DEFINE_READER(name) \
  __global__ void read_##name(Record* out) { show(*out, name::x); }
#define PRINT_VALUES(name) print_from_kernel(#name, read_##name)
#else
#define DEFINE_READER(name)
#define PRINT_VALUES(name)            \
  do {                                \
    static Record record;             \
    show(record, on_device(name::x)); \
    record.print(#name);              \
  } while (false)
#endif

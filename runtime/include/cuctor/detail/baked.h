// Storage with a value. Compilers drop a device variable's initializer from the host's code, so
// there the value goes to a constant of its own, and is copied.
#pragma once

#include "reference.h"

/// CUCTOR_EQUALS stands for `=` between the declaration of `storage` and its value.
///
/// CUCTOR_FOLDED declares `space::storage` as a constant, up to its `=`, and a reference to it.
/// nvcc can bind the reference only while it has not seen the value, and still folds what kernels
/// read through it. The last arguments are attributes, and the memory space. Clang folds only a
/// variable that has internal linkage, and only a member can have that and get its value later.
#ifdef __CUDA_ARCH__
#define CUCTOR_EQUALS(storage) =
#if defined(__clang__) && defined(__CUDA__)
#define CUCTOR_FOLDED(Type, name, Pod, space, storage, ...)     \
  extern "C++" {                                                \
  namespace {                                                   \
  struct cuctor_holder {                                        \
    __VA_ARGS__ static const Pod storage;                       \
  };                                                            \
  }                                                             \
  static constexpr const Pod& storage = cuctor_holder::storage; \
  }                                                             \
  CUCTOR_REFERENCE(Type, name, space::storage);                 \
  __VA_ARGS__ const Pod cuctor_holder::storage
#else
#define CUCTOR_FOLDED(Type, name, Pod, space, storage, ...) \
  __VA_ARGS__ extern const Pod storage;                     \
  CUCTOR_REFERENCE(Type, name, space::storage);             \
  __VA_ARGS__ extern const Pod storage
#endif
#define CUCTOR_DETAIL_VALUE(space, storage) nullptr
#else
#define CUCTOR_EQUALS(storage) \
  ;                            \
  static const decltype(storage.cuctor_pod) cuctor_value_##storage =
#define CUCTOR_FOLDED(Type, name, Pod, space, storage, ...) \
  __VA_ARGS__ Pod storage;                                  \
  CUCTOR_REFERENCE(Type, name, space::storage);             \
  static const decltype(storage.cuctor_pod) cuctor_value_##storage
#define CUCTOR_DETAIL_VALUE(space, storage) &space::cuctor_value_##storage
#endif

#ifndef __CUDACC_RTC__
#if defined(__clang__) && defined(__CUDA__)
/// Clang gives CUDA the size of the host's storage, with its guard. The runtime corrects that.
extern "C" __attribute__((__weak__, __visibility__("hidden"))) void cuctor_note_size(
    const void* storage, decltype(sizeof 0) size);
#endif

/// Gives host code the value of a baked object, which needs no upload and no runtime library.
struct cuctor_host_copy {  // NOLINT(readability-identifier-naming): the prefix of generated names.
  cuctor_host_copy(const void* storage, const void* value, decltype(sizeof 0) size) {
    __builtin_memcpy(const_cast<void*>(storage), value, size);
#if defined(__clang__) && defined(__CUDA__)
    if (cuctor_note_size != nullptr) cuctor_note_size(storage, size);
#endif
  }
};

#define CUCTOR_HOST_COPY(object, space, storage)                                               \
  static const ::cuctor_host_copy object(&space::storage, CUCTOR_DETAIL_VALUE(space, storage), \
                                         sizeof(CUCTOR_DETAIL_POD(space::storage)))
#endif

// How the POD that stands in for an object gets the object's name, type and value.
//
// The macros expand after the user's, so they use only names that are reserved or cuctor's own.
#pragma once

// On the host, storage lies side by side. A guard byte keeps one object's end pointer from being
// the address of the next, while the device symbol has the exact size of the user's type.
namespace cuctor {
#ifdef __CUDA_ARCH__
template <class Pod>
using Guarded = Pod;
#define CUCTOR_DETAIL_POD(storage) storage
#else
template <class Pod>
struct Guarded {
  Pod cuctor_pod;
  char cuctor_guard;
};
#define CUCTOR_DETAIL_POD(storage) storage.cuctor_pod
#endif
}  // namespace cuctor

/// Linkage for storage. Without separate compilation every symbol is private to its file: `static`
/// would only put a hash of the file's path in its name, and nvcc forbids `inline`.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define CUCTOR_INTERNAL static
#define CUCTOR_INLINE inline
#if __cplusplus < 201703L
// Nothing else lets the linker merge device variables, and all compilers take it in C++14.
#ifdef __NVCC__
#pragma nv_diag_suppress 3033
#endif
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#endif
#else
#define CUCTOR_INTERNAL
#define CUCTOR_INLINE
#endif

/// By way of `char`, since a direct cast between two pointers may not add `const`.
#define CUCTOR_DETAIL_CAST(Type, storage) \
  reinterpret_cast<Type&>(const_cast<char&>(reinterpret_cast<const char&>(storage)))

/// Declares `cuctor_name::name`, a `Type&` to `storage` for host and device code alike.
///
/// Kernels need a `__device__` reference, and nvcc registers whatever host variable has that
/// reference's qualified name. A placeholder takes the name, or two symbols would be registered at
/// the storage's address. Clang would load such a reference at each use. It takes a `constexpr` one
/// on both sides, and under `__builtin_constant_p` it lets the cast count as a constant.
#if defined(__clang__) && defined(__CUDA__)
#define CUCTOR_FORWARD_REFERENCE(Type, name, storage)                                              \
  extern "C++" {                                                                                   \
  namespace cuctor_name {                                                                          \
  static constexpr Type& name __attribute__((__unused__)) = *(                                     \
      __builtin_constant_p(0) ? __builtin_addressof(CUCTOR_DETAIL_CAST(Type, storage)) : nullptr); \
  }                                                                                                \
  }                                                                                                \
  static_assert(true, "")
#elif defined(__CUDA_ARCH__)
#define CUCTOR_FORWARD_REFERENCE(Type, name, storage)                 \
  extern "C++" {                                                      \
  namespace cuctor_device {                                           \
  CUCTOR_INTERNAL __device__ Type& name __attribute__((__unused__)) = \
      CUCTOR_DETAIL_CAST(Type, storage);                              \
  }                                                                   \
  namespace cuctor_name {                                             \
  using cuctor_device::name;                                          \
  }                                                                   \
  }                                                                   \
  static_assert(true, "")
#else
#define CUCTOR_FORWARD_REFERENCE(Type, name, storage)                                \
  extern "C++" {                                                                     \
  namespace cuctor_device {                                                          \
  static char name __attribute__((__unused__));                                      \
  }                                                                                  \
  namespace cuctor_name {                                                            \
  static Type& name __attribute__((__unused__)) = CUCTOR_DETAIL_CAST(Type, storage); \
  }                                                                                  \
  }                                                                                  \
  static_assert(true, "")
#endif

#define CUCTOR_ASSERT_SIZE(Type, name, storage)                     \
  static_assert(sizeof(Type) == sizeof(CUCTOR_DETAIL_POD(storage)), \
                "cuctor: '" #name "' is not laid out as expected: generate this file again")

/// Both of those, for where the type is complete.
#define CUCTOR_REFERENCE(Type, name, storage)    \
  CUCTOR_FORWARD_REFERENCE(Type, name, storage); \
  CUCTOR_ASSERT_SIZE(Type, name, storage)

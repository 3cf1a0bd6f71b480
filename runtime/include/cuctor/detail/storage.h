// The POD that stands in for an object, and the ways its name leads back to the user's type.
#pragma once

#include <cstddef>
#include <type_traits>

// On the host, storage lies side by side. A guard byte keeps one object's end pointer from being
// the address of the next, while the device symbol has the exact size of the user's type.
#ifdef __CUDA_ARCH__
#define CUCTOR_DETAIL_GUARD_BYTES 0
#else
#define CUCTOR_DETAIL_GUARD_BYTES 1
#endif

/// The one member of a POD with the size and alignment of `Type`.
#define CUCTOR_BYTES(Type) \
  alignas(Type) unsigned char cuctor_bytes[sizeof(Type) + CUCTOR_DETAIL_GUARD_BYTES]

/// Declares `cuctor_name::name`, a `Type&` to `storage` for host and device code alike.
///
/// Kernels need a `__device__` reference, and nvcc registers whatever host variable has that
/// reference's qualified name. A placeholder takes the name, or two symbols would be registered at
/// the storage's address.
#ifdef __CUDA_ARCH__
#define CUCTOR_REFERENCE(Type, name, storage)                     \
  extern "C++" {                                                  \
  namespace cuctor_device {                                       \
  CUCTOR_INTERNAL __device__ Type& name __attribute__((unused)) = \
      reinterpret_cast<Type&>(storage);                           \
  }                                                               \
  namespace cuctor_name {                                         \
  using cuctor_device::name;                                      \
  }                                                               \
  }                                                               \
  static_assert(true, "")
#else
#define CUCTOR_REFERENCE(Type, name, storage)                                   \
  extern "C++" {                                                                \
  namespace cuctor_device {                                                     \
  static char name __attribute__((unused));                                     \
  }                                                                             \
  namespace cuctor_name {                                                       \
  static Type& name __attribute__((unused)) = reinterpret_cast<Type&>(storage); \
  }                                                                             \
  }                                                                             \
  static_assert(true, "")
#endif

/// Linkage for storage. Without separate compilation every symbol is private to its file: `static`
/// would only put a hash of the file's path in its name, and nvcc forbids `inline`.
#ifdef __CUDACC_RDC__
#define CUCTOR_INTERNAL static
#define CUCTOR_INLINE inline
#else
#define CUCTOR_INTERNAL
#define CUCTOR_INLINE
#endif

namespace cuctor {

template <class T>
constexpr bool is_pod =
    std::is_standard_layout<T>::value && std::is_trivially_default_constructible<T>::value &&
    std::is_trivially_copyable<T>::value;

/// Restores what `decltype(name)` meant before the name became a reference.
template <class T>
using Declared = typename std::remove_reference<T>::type;

/// `Holder<T>{e}` copy-initializes a `T` in place, as `T x = e` does.
template <class T>
struct Holder {
  T value;
};

/// The type that `auto` deduces from an expression of type `T`.
template <class T>
using Deduced = typename std::decay<T>::type;

/// Hides which object this is from the optimizer, where its address is compared. nvcc takes any
/// pointer that is read from constant memory to point into global memory. Should it also learn that
/// the pointer equals a constant object's address, it emits PTX that does not assemble.
template <class T>
__host__ __device__ T& opaque(T& object) {
  T* address = __builtin_addressof(object);
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
#endif
  return *address;
}

/// Storage that no reference can be bound to statically. It takes the user's name, and each use
/// becomes `name.object()`.
template <class T>
struct Storage {
  CUCTOR_BYTES(T);

  __host__ __device__ T& object() { return *static_cast<T*>(static_cast<void*>(cuctor_bytes)); }
};

}  // namespace cuctor

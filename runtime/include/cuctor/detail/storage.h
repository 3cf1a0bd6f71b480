// Storage that takes an object's name, and what keeps the meaning of that name's uses.
#pragma once

namespace cuctor {

/// The POD for a type whose fields are not known where its storage is declared.
template <class T>
struct Bytes {
  alignas(T) unsigned char cuctor_bytes[sizeof(T)];
};

/// Storage that no reference can be bound to statically. Each use becomes `name.object()`.
template <class T, class Pod = Bytes<T>>
struct Storage {
  static_assert(sizeof(T) == sizeof(Pod),
                "cuctor: an object is not laid out as expected: generate this file again");

  alignas(T) alignas(Pod) Pod cuctor_pod;
#ifndef __CUDA_ARCH__
  char cuctor_guard;
#endif

  __host__ __device__ T& object() { return *static_cast<T*>(static_cast<void*>(&cuctor_pod)); }
};

/// The same for an instance of a variable template. Without separate compilation each file has
/// storage for it, and host code uses the object that the first of them has constructed.
template <class T>
struct Instance : Storage<T> {
#if defined(__CUDA_ARCH__) || defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
  __host__ __device__ void** cuctor_link() { return nullptr; }
#else
  void* cuctor_first;

  __host__ __device__ void** cuctor_link() { return &cuctor_first; }
  __host__ __device__ T& object() {
    return cuctor_first != nullptr ? *static_cast<T*>(cuctor_first) : Storage<T>::object();
  }
#endif
};

template <class T>
struct Referred {
  using Type = T;
};
template <class T>
struct Referred<T&> : Referred<T> {};
template <class T>
struct Referred<T&&> : Referred<T> {};

/// Restores what `decltype(name)` meant before the name became a reference.
template <class T>
using Declared = typename Referred<T>::Type;

#ifndef __CUDACC_RTC__
/// For a kernel's argument: the object at its address in the current context, which the host must
/// not follow. If there is none, the launch fails for the same reason.
template <class T>
__host__ __device__ T& on_device(T& object) {
  void* address = const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(object)));
#ifndef __CUDA_ARCH__
  static_cast<void>(cudaGetSymbolAddress(&address, static_cast<const void*>(address)));
#endif
  return *static_cast<T*>(address);
}
#endif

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

}  // namespace cuctor

// How device code gets from the name of an unmarked global to its copy.
//
// A use may be in a template, and the global may be private, while the copy is defined at the end
// of the file. So the global's address picks a function, which an explicit instantiation there
// defines. The macros expand after the user's, so they use only names that are reserved or cuctor's
// own.
#pragma once

#if defined(__NVCC__) || defined(__CUDACC_RTC__)
// The friend below is meant to be no template, and the address is only a key.
#pragma nv_diag_suppress 1301, 20096
#endif

// NOLINTBEGIN(readability-identifier-naming): the prefix of generated names.
#if __cplusplus >= 201703L
template <class T>
constexpr bool cuctor_is_array = false;
template <class T>
constexpr bool cuctor_is_array<T[]> = true;
template <class T, decltype(sizeof 0) Size>
constexpr bool cuctor_is_array<T[Size]> = true;

// An array's key is its first element, since a use may come before its bound is known. nvcc would
// choose among overloads before it has found that bound.
template <class T>
__host__ __device__ constexpr auto cuctor_start_of(T& global) {
  if constexpr (cuctor_is_array<T>) {
    return global;
  } else {
    return __builtin_addressof(global);
  }
}
#define CUCTOR_DETAIL_START(...) ::cuctor_start_of(__VA_ARGS__)
#define CUCTOR_DETAIL_ADDRESS(...) __builtin_addressof(__VA_ARGS__)
#else
#define CUCTOR_DETAIL_START(...) &__VA_ARGS__
#define CUCTOR_DETAIL_ADDRESS(...) &__VA_ARGS__
#endif
#define CUCTOR_DETAIL_KEY(...) \
  decltype(CUCTOR_DETAIL_START(__VA_ARGS__)), CUCTOR_DETAIL_START(__VA_ARGS__)

// For a function with such a key. In Clang's debug information it would name the host's variable,
// which the device's linker cannot find.
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define CUCTOR_DETAIL_KEYED __host__ __device__
#else
#define CUCTOR_DETAIL_KEYED __host__ __device__ __attribute__((__nodebug__))
#endif

// NVRTC takes no host function, even if it is never called.
#ifdef __CUDACC_RTC__
#define CUCTOR_DETAIL_HOST __device__
#else
#define CUCTOR_DETAIL_HOST
#endif

#ifdef __CUDA_ARCH__

// Each file has functions of its own, which lead to its own copies. See layout.h on the namespaces.
namespace cuctor {
namespace this_file {
namespace {

template <class Pointer, Pointer Address>
struct cuctor_global {
  friend CUCTOR_DETAIL_KEYED void* cuctor_copy_of(cuctor_global);
};

template <class Pointer, Pointer Address, class Site>
struct cuctor_binding {
  friend CUCTOR_DETAIL_KEYED void* cuctor_copy_of(cuctor_global<Pointer, Address>) {
    return const_cast<void*>(Site::cuctor_address());
  }
};

}  // namespace
}  // namespace this_file
}  // namespace cuctor
using cuctor::this_file::cuctor_binding;
using cuctor::this_file::cuctor_global;

// The key comes before the type, as it makes a template's array of unknown bound complete.
#define CUCTOR_DETAIL_USE(...) \
  ::cuctor_global<CUCTOR_DETAIL_KEY(__VA_ARGS__)>, decltype(CUCTOR_DETAIL_ADDRESS(__VA_ARGS__))

template <class T>
CUCTOR_DETAIL_HOST T cuctor_class_of(const volatile T&&);
template <class T>
CUCTOR_DETAIL_HOST T cuctor_class_of(const volatile T&);

// CUCTOR_DEVICE_COPY stands for the name of a global: on the device for its copy. In a `constexpr`
// function CUCTOR_DEVICE_CONSTANT does, which is the original while the compiler evaluates it.
// CUCTOR_DEVICE_MEMBER is for a static member that `.` selects, and CUCTOR_DEVICE_MEMBER_AT for
// `->`.
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
template <class Global, class Pointer>
__host__ __device__ auto& cuctor_device_copy() {
  return *static_cast<Pointer>(cuctor_copy_of(Global()));
}
template <class Pointer, Pointer Address>
CUCTOR_DETAIL_HOST constexpr Pointer cuctor_address_if(bool is_wanted) {
  return is_wanted ? Address : nullptr;
}
template <class Global, class Pointer, Pointer Address>
__host__ __device__ constexpr auto& cuctor_device_constant(bool is_wanted = true) {
  // nvcc would miss the original on the device, if it saw where this leads.
  if (__builtin_is_constant_evaluated()) {
    auto address = &cuctor_address_if<Pointer, Address>;
    return *address(is_wanted);
  }
  return cuctor_device_copy<Global, Pointer>();
}
#define CUCTOR_DEVICE_COPY(...) ::cuctor_device_copy<CUCTOR_DETAIL_USE(__VA_ARGS__)>()
#define CUCTOR_DEVICE_CONSTANT(...) \
  ::cuctor_device_constant<CUCTOR_DETAIL_USE(__VA_ARGS__), CUCTOR_DETAIL_ADDRESS(__VA_ARGS__)>()
#define CUCTOR_DEVICE_MEMBER(member, ...) \
  (static_cast<void>(__VA_ARGS__),        \
   CUCTOR_DEVICE_COPY(decltype(::cuctor_class_of(__VA_ARGS__))::member))
#else
template <class Global, class Pointer>
struct cuctor_use {
  static CUCTOR_DETAIL_KEYED auto& cuctor_copy() {
    return *static_cast<Pointer>(cuctor_copy_of(Global()));
  }
};
// Clang lets device code name a host variable only in a function that is never called.
template <class Key, class Use = decltype((*static_cast<Key*>(nullptr))())>
CUCTOR_DETAIL_KEYED auto& cuctor_device_copy(Key /*key*/) {
  return Use::cuctor_copy();
}
#define CUCTOR_DEVICE_COPY(...) \
  ::cuctor_device_copy([] { return ::cuctor_use<CUCTOR_DETAIL_USE(__VA_ARGS__)>(); })
#define CUCTOR_DEVICE_CONSTANT(...) \
  (__builtin_is_constant_evaluated() ? __VA_ARGS__ : CUCTOR_DEVICE_COPY(__VA_ARGS__))
// The object may be a copy too, and before C++20 its lambda could not stand in `decltype`.
template <class Object, class Key>
CUCTOR_DETAIL_KEYED auto& cuctor_device_member(Object&& object, Key key) {
  return decltype(key(object))::cuctor_copy();
}
#define CUCTOR_DEVICE_MEMBER(member, ...)                                                        \
  ::cuctor_device_member((__VA_ARGS__), [](auto& cuctor_owner) {                                 \
    return ::cuctor_use<CUCTOR_DETAIL_USE(decltype(::cuctor_class_of(cuctor_owner))::member)>(); \
  })
#endif

template <class T>
__host__ __device__ T* cuctor_follow(T* pointer) {
  return pointer;
}
template <class T>
__host__ __device__ auto* cuctor_follow(T&& pointer) {
  return cuctor_follow(pointer.operator->());
}
#define CUCTOR_DEVICE_MEMBER_AT(member, ...) \
  CUCTOR_DEVICE_MEMBER(member, *::cuctor_follow(__VA_ARGS__))

#else

template <class Pointer, Pointer Address, class Site>
struct cuctor_binding {};

#define CUCTOR_DEVICE_COPY(...) __VA_ARGS__
#define CUCTOR_DEVICE_CONSTANT(...) __VA_ARGS__
#define CUCTOR_DEVICE_MEMBER(member, ...) (__VA_ARGS__).member
#define CUCTOR_DEVICE_MEMBER_AT(member, ...) (__VA_ARGS__)->member

#endif

/// Makes `copy` the copy of a global, whose address `cuctor_original()` gives. It instantiates
/// a member, since Clang would describe a whole instance of the class in its debug information.
#define CUCTOR_COPY_OF(copy, ...)                                                               \
  namespace {                                                                                   \
  struct cuctor_site {                                                                          \
    static __device__ const volatile void* cuctor_address() { return &copy; }                   \
  };                                                                                            \
  __attribute__((__unused__)) CUCTOR_DETAIL_HOST constexpr const void* cuctor_original();       \
  template <class cuctor_pointer, cuctor_pointer cuctor_at, decltype(sizeof 0) cuctor_size>     \
  struct cuctor_bind : ::cuctor_binding<cuctor_pointer, cuctor_at, cuctor_site> {               \
    static_assert(cuctor_size == sizeof(copy),                                                  \
                  "cuctor: '" #__VA_ARGS__ "' has another size now: generate this file again"); \
    static CUCTOR_DETAIL_KEYED void cuctor_now() {}                                             \
    friend CUCTOR_DETAIL_HOST constexpr const void* cuctor_original() {                         \
      return const_cast<const void*>(static_cast<const volatile void*>(cuctor_at));             \
    }                                                                                           \
  };                                                                                            \
  template __host__ __device__ void                                                             \
  cuctor_bind<CUCTOR_DETAIL_KEY(__VA_ARGS__), sizeof(__VA_ARGS__)>::cuctor_now();               \
  }                                                                                             \
  static_assert(true, "")
// NOLINTEND(readability-identifier-naming)

// What generated code puts around each use of an object's name that the host may evaluate.
//
// These may be called at any time and from any thread. While nothing has changed they take no lock
// and make no CUDA call. In device code they do nothing.
#pragma once

#ifdef __CUDACC__
#define CUCTOR_DETAIL_BOTH_SIDES __host__ __device__ __forceinline__
#else
#define CUCTOR_DETAIL_BOTH_SIDES inline
#endif

namespace cuctor {
namespace detail {

enum class Access : unsigned char { read, write, keep };

/// Only with separate compilation can a file name a variable that no `Object` will register.
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
constexpr bool may_be_unregistered = true;
#else
constexpr bool may_be_unregistered = false;
#endif

/// Brings the host's object up to date. For a write, it also raises and returns this thread's count
/// of the expressions that have the object open.
__attribute__((visibility("hidden"))) unsigned* access(const volatile void* object, Access access,
                                                       bool adopts) noexcept;

}  // namespace detail

/// Holds an object open until the end of the full-expression.
struct Guard {
  unsigned* count = nullptr;

  CUCTOR_DETAIL_BOTH_SIDES ~Guard() {
#ifndef __CUDA_ARCH__
    if (count != nullptr) __atomic_store_n(count, *count - 1, __ATOMIC_RELEASE);
#endif
  }
};

// T may be anything, a pointer or a constant too.
// NOLINTBEGIN(bugprone-multi-level-*, bugprone-return-const-ref-*)

/// For an expression that only reads the object, and launches nothing. Waits and fetches if the
/// device may be ahead.
template <class T>
CUCTOR_DETAIL_BOTH_SIDES T& read(T& object) noexcept {
#ifndef __CUDA_ARCH__
  detail::access(__builtin_addressof(object), detail::Access::read, detail::may_be_unregistered);
#endif
  return object;
}

/// As `read`, and the next launch that may reach the object compares it. While it is open, every
/// such launch does, and then waits and fetches it if kernels may write it.
template <class T>
CUCTOR_DETAIL_BOTH_SIDES T& write(T& object, Guard&& guard = {}) noexcept {
#ifndef __CUDA_ARCH__
  guard.count = detail::access(__builtin_addressof(object), detail::Access::write,
                               detail::may_be_unregistered);
#endif
  static_cast<void>(guard);
  return object;
}

/// As `write`, but the object stays open, since a pointer to it may be kept.
template <class T>
CUCTOR_DETAIL_BOTH_SIDES T& keep(T& object) noexcept {
#ifndef __CUDA_ARCH__
  detail::access(__builtin_addressof(object), detail::Access::keep, detail::may_be_unregistered);
#endif
  return object;
}
// NOLINTEND(bugprone-multi-level-*, bugprone-return-const-ref-*)

/// For an object that host code may use through a pointer, at any time.
struct KeptOpen {
  explicit KeptOpen(const void* object) { keep(*static_cast<const char*>(object)); }
};

/// The same, from when host code first names it.
struct __attribute__((visibility("hidden"))) KeptOnceNamed {
  explicit KeptOnceNamed(const volatile void* object);
};

/// For another file's object whose pointers host code follows: to name it opens what they lead to.
struct __attribute__((visibility("hidden"))) Followed {
  explicit Followed(const volatile void* object);
};

}  // namespace cuctor

// The optional interface of cuctor's runtime, for CUDA, C++ and C sources.
#pragma once

#include <driver_types.h>

#include "marks.h"
#include "module.h"

#ifdef __cplusplus
#include <cstddef>
#include <new>
#include <type_traits>

extern "C" {
#endif

/// Why an object could not be made ready, transferred or destroyed. The strings last for the
/// handler's call.
struct cuctor_failure {  // NOLINT(readability-identifier-naming): a C name.
  const char* object;
  const char* file;
  unsigned line;
  /// CUDA's error, or cudaErrorInvalidDevicePointer for a pointer that a kernel could not follow.
  cudaError_t error;
  /// What would be printed without a handler.
  const char* message;
};

/// Runs on the thread whose call failed, in place of stopping the program. When it returns, that
/// call returns `failure->error` and has no other effect, and a later call tries again.
// NOLINTNEXTLINE(modernize-use-using): C has no alias declarations.
typedef void (*cuctor_error_handler)(const struct cuctor_failure* failure);

/// Makes every object of the process ready in the current context, which is created if the thread
/// has none, and sends what the host has changed. Needed only before a launch that cuctor cannot
/// see, such as one by the driver API. An object's failure goes to the handler, or else to standard
/// error, and is returned.
cudaError_t cuctor_initialize(void);

/// Waits for the current context, runs its device destructors in reverse order, and frees the
/// memory that cuctor allocated in it. The next use starts again from what the host has written.
/// No other thread may use the context meanwhile. Failures are reported as by cuctor_initialize.
cudaError_t cuctor_finalize(void);

/// Sets the handler for the whole process and returns the previous one. Null restores the default.
cuctor_error_handler cuctor_set_error_handler(cuctor_error_handler handler);

#ifdef __cplusplus
}

namespace cuctor {

namespace detail {

/// The library must be told which default stream this file was compiled for.
static inline cudaStream_t explicit_stream(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return cudaStreamPerThread;
#endif
  return stream;
}

template <class T, class... Arguments>
void construct_at(std::true_type /*has_constructor*/, void* at, Arguments&&... arguments) {
  ::new (at) T(static_cast<Arguments&&>(arguments)...);
}

template <class T, class... Arguments>
void construct_at(std::false_type /*has_constructor*/, void* at, Arguments&&... arguments) {
  ::new (at) T{static_cast<Arguments&&>(arguments)...};
}

#pragma GCC visibility push(hidden)
cudaError_t upload(const volatile void* object, cudaStream_t stream);
cudaError_t download(const volatile void* object, cudaStream_t stream);
void construct(void* object, std::size_t size, void (*build)(void*), void* argument,
               void (*destroy)(void*));
#pragma GCC visibility pop

}  // namespace detail

using Failure = cuctor_failure;
using ErrorHandler = cuctor_error_handler;

__attribute__((visibility("hidden"))) inline cudaError_t initialize() {
  return cuctor_initialize();
}

__attribute__((visibility("hidden"))) inline cudaError_t finalize() { return cuctor_finalize(); }

__attribute__((visibility("hidden"))) inline ErrorHandler set_error_handler(ErrorHandler handler) {
  return cuctor_set_error_handler(handler);
}

/// Copies a device object, with all that it owns, from the host to the context of `stream`, in that
/// stream's order. The host may change it again at once. Failures are reported as by `initialize`.
template <class T>
static cudaError_t upload(T& object, cudaStream_t stream = nullptr) {
  return detail::upload(__builtin_addressof(object), detail::explicit_stream(stream));
}

/// Waits for `stream` and for the launches that may use the object, and copies it, with all that it
/// owns, to the host. Failures are reported as by `initialize`.
template <class T>
static cudaError_t download(T& object, cudaStream_t stream = nullptr) {
  return detail::download(__builtin_addressof(object), detail::explicit_stream(stream));
}

/// Constructs a CUCTOR_NO_INIT object on the host. From then on it is like any other object, and it
/// is destroyed at exit. A second call destroys the first value.
template <class T, class... Arguments>
__attribute__((visibility("hidden"))) T& construct(T& object, Arguments&&... arguments) {
  static_assert(!std::is_array<T>::value, "cuctor::construct takes no array: use a std::array");
  void* at = const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(object)));
  auto build = [&] {
    detail::construct_at<T>(std::is_constructible<T, Arguments&&...>(), at,
                            static_cast<Arguments&&>(arguments)...);
  };
  detail::construct(
      at, sizeof(T), [](void* call) { (*static_cast<decltype(build)*>(call))(); }, &build,
      [](void* built) { static_cast<T*>(built)->~T(); });
  return object;
}

}  // namespace cuctor
#endif

// The optional interface of cuctor's runtime, for CUDA, C++ and C sources.
#pragma once

#include <driver_types.h>

#include "marks.h"
#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Why an object could not be made ready, or destroyed. The strings last for the handler's call.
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
/// has none. Needed only before a first use that cuctor cannot see, such as a driver API launch.
/// A failure goes to the handler, or else to standard error, and is returned.
cudaError_t cuctor_initialize(void);

/// Waits for the current context, runs its device destructors in reverse order, and frees the
/// memory that cuctor allocated in it. The next use starts again from the constructed values.
/// No other thread may use the context meanwhile. Failures are reported as by cuctor_initialize.
cudaError_t cuctor_finalize(void);

/// Sets the handler for the whole process and returns the previous one. Null restores the default.
cuctor_error_handler cuctor_set_error_handler(cuctor_error_handler handler);

#ifdef __cplusplus
}

namespace cuctor {

using Failure = cuctor_failure;
using ErrorHandler = cuctor_error_handler;

__attribute__((visibility("hidden"))) inline cudaError_t initialize() {
  return cuctor_initialize();
}

__attribute__((visibility("hidden"))) inline cudaError_t finalize() { return cuctor_finalize(); }

__attribute__((visibility("hidden"))) inline ErrorHandler set_error_handler(ErrorHandler handler) {
  return cuctor_set_error_handler(handler);
}

}  // namespace cuctor
#endif

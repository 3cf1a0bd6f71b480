// What the runtime tells the user: failures, and the lines of CUCTOR_LOG.
#pragma once

#include <cuctor/detail/object.h>
#include <driver_types.h>

#include <string>

namespace cuctor::detail {

/// Thrown inside the runtime, and caught before it could leave this binary.
struct Failure {
  v1::Place place;
  cudaError_t error;
  /// In the style of a compiler's, with the place, and without a final newline.
  std::string message;
};

__attribute__((format(printf, 1, 2))) std::string format(const char* pattern, ...);

/// "FILE:LINE: error: cuctor cannot VERB 'NAME': CAUSE", then `advice` as a note, if there is any.
Failure make_failure(const v1::Place& place, cudaError_t error, const char* verb,
                     const std::string& cause, const char* advice = nullptr);

/// Throws a Failure unless `error`, which came from `call`, is cudaSuccess.
void check(cudaError_t error, const v1::Place& place, const char* verb, const char* call);

/// Prints `message` and aborts.
[[noreturn]] void stop(const char* message);

bool is_logging();

/// Prints "cuctor: FILE:LINE: VERB 'NAME' (SIZE bytes) WHERE".
void log(const v1::Description& object, const char* verb, const std::string& where);

}  // namespace cuctor::detail

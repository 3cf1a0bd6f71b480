// What the runtime tells the user: failures, and the lines of CUCTOR_LOG.
#pragma once

#include <cuctor/detail/object.h>
#include <cuda.h>
#include <driver_types.h>

#include <string>

namespace cuctor::detail {

/// Thrown inside the runtime, and caught before it could leave this binary.
struct Failure {
  Place place;
  cudaError_t error;
  /// In the style of a compiler's, with the place, and without a final newline.
  std::string message;
};

/// What the runtime is doing, and for which object: "cuctor cannot VERB 'NAME'".
struct Task {
  const Place& place;
  const char* verb;

  /// "FILE:LINE: error: cuctor cannot VERB 'NAME': CAUSE", then `advice` as a note, if there is
  /// any.
  Failure failure(cudaError_t error, const std::string& cause, const char* advice = nullptr) const;

  /// Throws a Failure unless `error`, which came from `call`, is success.
  void check(cudaError_t error, const char* call) const {
    if (error != cudaSuccess) fail(error, call);
  }
  void check(CUresult result, const char* call) const {
    check(static_cast<cudaError_t>(result), call);
  }

 private:
  [[noreturn]] void fail(cudaError_t error, const char* call) const;
};

__attribute__((format(printf, 1, 2))) std::string format(const char* pattern, ...);

/// Prints `message` and aborts.
[[noreturn]] void stop(const char* message);

void read_log_setting();

/// If CUCTOR_LOG asks, prints "cuctor: FILE:LINE: VERB 'NAME' (SIZE bytes) in context ID", or "on
/// the host" if there is no context.
void log(const Place& place, const char* verb, std::size_t size,
         const unsigned long long* context = nullptr);

}  // namespace cuctor::detail

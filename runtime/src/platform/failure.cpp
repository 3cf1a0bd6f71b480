#include "platform/failure.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "platform/cuda_calls.h"

namespace cuctor::detail {

std::string format(const char* pattern, ...) {
  std::va_list arguments;
  va_start(arguments, pattern);
  std::string text(std::vsnprintf(nullptr, 0, pattern, arguments), '\0');
  va_end(arguments);
  va_start(arguments, pattern);
  std::vsnprintf(text.data(), text.size() + 1, pattern, arguments);
  va_end(arguments);
  return text;
}

Failure make_failure(const v1::Place& place, cudaError_t error, const char* verb,
                     const std::string& cause, const char* advice) {
  std::string message = format("%s:%u: error: cuctor cannot %s '%s': %s", place.file, place.line,
                               verb, place.name, cause.c_str());
  if (advice != nullptr) message += format("\nnote: %s", advice);
  return {place, error, message};
}

void check(cudaError_t error, const v1::Place& place, const char* verb, const char* call) {
  if (error == cudaSuccess) return;
  throw make_failure(
      place, error, verb,
      format("%s failed with %s (%s)", call, cudaGetErrorName(error), cudaGetErrorString(error)));
}

void stop(const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

bool is_logging() {
  const char* setting = std::getenv("CUCTOR_LOG");
  return setting != nullptr && *setting != '\0' && std::strcmp(setting, "0") != 0;
}

void log(const v1::Description& object, const char* verb, const std::string& where) {
  std::fprintf(stderr, "cuctor: %s:%u: %s '%s' (%zu bytes) %s\n", object.place.file,
               object.place.line, verb, object.place.name, object.size, where.c_str());
}

}  // namespace cuctor::detail

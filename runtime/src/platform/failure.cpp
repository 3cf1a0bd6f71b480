#include "platform/failure.h"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "platform/cuda_calls.h"

namespace cuctor::detail {
namespace {

std::atomic<bool> is_logging{false};

}  // namespace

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

Failure Task::failure(cudaError_t error, const std::string& cause, const char* advice) const {
  std::string message = format("%s:%u: error: cuctor cannot %s '%s': %s", place.file, place.line,
                               verb, place.name, cause.c_str());
  if (advice != nullptr) message += format("\nnote: %s", advice);
  return {place, error, message};
}

void Task::fail(cudaError_t error, const char* call) const {
  throw failure(error, format("%s failed with %s (%s)", call, cudaGetErrorName(error),
                              cudaGetErrorString(error)));
}

void stop(const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

void read_log_setting() {
  const char* setting = std::getenv("CUCTOR_LOG");
  is_logging = setting != nullptr && *setting != '\0' && std::strcmp(setting, "0") != 0;
}

void log(const Place& place, const char* verb, std::size_t size,
         const unsigned long long* context) {
  if (!is_logging) return;
  const std::string where =
      context != nullptr ? format("in context %llu", *context) : "on the host";
  std::fprintf(stderr, "cuctor: %s:%u: %s '%s' (%zu bytes) %s\n", place.file, place.line, verb,
               place.name, size, where.c_str());
}

}  // namespace cuctor::detail

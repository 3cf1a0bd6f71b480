// The check before every launch. The driver's launch leaves little of it in the processor's caches,
// so it is inline, and reads little.
#pragma once

#include <array>

#include "process/process_state.h"

namespace cuctor::detail {

/// The launches of one thread that need nothing until the process's epoch changes.
class RecentLaunches {
 public:
  [[gnu::always_inline]] bool has(const void* kernel, cudaStream_t stream,
                                  std::uint64_t epoch) const {
    const Launch& launch = launches_[index_of(kernel, stream)];
    // A thread's first call, and its first after a reset, do not ask for a context that may not
    // exist: compute-sanitizer would report the error.
    if (launch.epoch != epoch || launch.kernel != kernel || launch.stream != stream) return false;
    const Driver& driver = *launch.driver;
    ContextId id = 0;
    // A stream whose destruction would have been seen is in its context for as long as that exists.
    if (launch.is_in_current && driver.get_context_id(nullptr, &id) == CUDA_SUCCESS &&
        id == launch.context)
      return true;
    CUcontext context = nullptr;
    if (driver.find_context(stream, context, id) != CUDA_SUCCESS || id != launch.context)
      return false;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return !launch.may_be_captured || (driver.is_capturing(stream, &status) == CUDA_SUCCESS &&
                                       status == CU_STREAM_CAPTURE_STATUS_NONE);
  }

  void add(const void* kernel, const Use& use, std::uint64_t epoch) {
    launches_[index_of(kernel, use.stream)] = {
        epoch,
        kernel,
        use.stream,
        use.context,
        Driver::get(),
        use.has_unknown_stream,
        use.is_in_current_context && !use.has_unknown_stream};
  }

 private:
  struct alignas(64) Launch {
    std::uint64_t epoch;
    const void* kernel;
    cudaStream_t stream;
    ContextId context;
    const Driver* driver;
    bool may_be_captured;
    bool is_in_current;
  };

  static std::size_t index_of(const void* kernel, cudaStream_t stream) {
    return hash<6>(address_of(kernel) + 3 * address_of(stream));
  }

  std::array<Launch, 64> launches_{};
};

inline thread_local RecentLaunches recent_launches;

}  // namespace cuctor::detail

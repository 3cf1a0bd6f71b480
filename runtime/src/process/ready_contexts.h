// The check before every launch. The driver's launch leaves little of it in the processor's caches,
// so it is inline, and keeps what it reads close together.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <array>
#include <cstdint>

#include "process/process_state.h"

namespace cuctor::detail {

/// Never used again, even after a reset.
using ContextId = unsigned long long;

/// Asks the driver in which context a stream's work runs. Remembering streams by their id would
/// save a call, but cuStreamGetId invalidates a capture.
struct ContextFinder {
  CUresult (*get_stream_context)(CUstream, CUcontext*);
  decltype(&cuCtxGetId) get_context_id;

  /// Sets `context` to null for a default stream, which stands for the current context.
  CUresult find(cudaStream_t stream, CUcontext& context, ContextId& id) const {
    context = nullptr;
    if (stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread) {
      const CUresult result = get_stream_context(stream, &context);
      if (result != CUDA_SUCCESS) return result;
    }
    return get_context_id(context, &id);
  }
};

/// The contexts that a thread has seen ready.
class alignas(64) ReadyContexts {
 public:
  [[gnu::always_inline]] bool has_context_of(cudaStream_t stream) const {
    // A thread's first call, and its first after a reset, do not ask for a context that may not
    // exist: compute-sanitizer would report the error.
    const ProcessState* process = cuctor_process_state.load(std::memory_order_acquire);
    if (process == nullptr || process->epoch() != epoch_) return false;
    CUcontext context = nullptr;
    ContextId id = 0;
    return finder_.find(stream, context, id) == CUDA_SUCCESS && ids_[id % ids_.size()] == id + 1;
  }

  /// `epoch` is the process's from before the context was prepared.
  void add(ContextId id, std::uint64_t epoch, const ContextFinder& finder) {
    if (epoch_ != epoch) ids_ = {};
    epoch_ = epoch;
    finder_ = finder;
    ids_[id % ids_.size()] = id + 1;
  }

 private:
  std::uint64_t epoch_ = 0;
  ContextFinder finder_{};
  std::array<ContextId, 16> ids_{};
};

inline thread_local ReadyContexts ready_contexts;

}  // namespace cuctor::detail

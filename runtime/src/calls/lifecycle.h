// Takes a call of the program's to all the binaries of the process, and reports what fails.
#pragma once

#include <cuctor/detail/host_access.h>

#include "calls/recent_launches.h"

namespace cuctor::detail {

/// What to do with an object's failure if no handler is set.
enum class Unhandled : unsigned char { stop, print };

/// Readies the objects for `use`, in the context that work in its stream runs in, which need not be
/// the current one. Sets `epoch` to the process's, as they then were.
cudaError_t before_use(Use& use, std::uint64_t& epoch, Unhandled unhandled = Unhandled::stop);

/// Call it once the work of a `use` that was readied at `epoch` is in its stream.
cudaError_t after_use(Use& use, std::uint64_t epoch);

/// For a use that puts nothing in a stream.
cudaError_t before_use(Use use, Unhandled unhandled = Unhandled::stop);

using LaunchCall = cudaError_t (*)(void* data);
[[gnu::cold]] cudaError_t launch_in_full(const void* kernel, cudaStream_t stream, LaunchCall call,
                                         void* data);
[[gnu::cold]] cudaError_t after_overtaken_launch(const void* kernel, cudaStream_t stream);

/// Has `call` launch `kernel`, or a graph if that is null, once the objects that it may reach are
/// ready. A refusal is kept for cudaGetLastError.
template <class Call>
[[gnu::always_inline]] inline cudaError_t launch(const void* kernel, cudaStream_t stream,
                                                 Call call) {
  const ProcessState* process = ProcessState::find();
  const std::uint64_t epoch = process != nullptr ? process->epoch() : 0;
  if (process != nullptr && !process->has_members()) return call();
  if (process == nullptr || !recent_launches.has(kernel, stream, epoch)) {
    return launch_in_full(
        kernel, stream, [](void* data) { return (*static_cast<Call*>(data))(); }, &call);
  }
  const cudaError_t error = call();
  return error == cudaSuccess && process->epoch() != epoch ? after_overtaken_launch(kernel, stream)
                                                           : error;
}

/// What naming an object has done, and until when that need not be done again.
struct Named {
  Opening* opening;
  /// 0 for never.
  std::uint64_t epoch;
};

/// Raises the opening's count for a write.
Named name_object(Address object, Access access, bool adopts);

void note_stream(StreamEvent event, cudaStream_t stream);

/// Finalizes the context that cudaDeviceReset is about to destroy.
void before_reset();

/// As <cuctor/cuctor.h> describes it.
cudaError_t finalize_current_context();

}  // namespace cuctor::detail

// When objects become ready in a context and when they end there, for all binaries of the process.
#pragma once

#include <driver_types.h>

#include "process/ready_contexts.h"

namespace cuctor::detail {

/// The part of `before_use` for a context that this thread has not seen ready.
[[gnu::cold]] cudaError_t before_first_use(cudaStream_t stream);

/// Makes every object ready in the context that work in `stream` runs in, which need not be the
/// current one. A failure stops the program, unless a handler is set.
[[gnu::always_inline]] inline cudaError_t before_use(cudaStream_t stream) {
  return ready_contexts.has_context_of(stream) ? cudaSuccess : before_first_use(stream);
}

/// Finalizes the context that cudaDeviceReset is about to destroy. Failures are as above.
void before_reset();

/// As <cuctor/cuctor.h> describes them.
cudaError_t initialize_current_context();
cudaError_t finalize_current_context();

}  // namespace cuctor::detail

// When objects become ready in a context and when they end there, for all binaries of the process.
#pragma once

#include <driver_types.h>

#include <cstddef>

namespace cuctor::detail {

/// Makes every object ready in the context of `stream`; null means the current context. A failure
/// stops the program, unless a handler is set.
cudaError_t before_use(cudaStream_t stream);

/// Finalizes the context that cudaDeviceReset is about to destroy.
void before_reset();

/// Notes the host twin of a `__constant__` or `__device__` variable that CUDA has just learned of.
void add_symbol(const void* twin, std::size_t size);

/// Notes a `__managed__` variable, whose address CUDA will store at `address`.
void add_managed_symbol(void* const* address, std::size_t size);

}  // namespace cuctor::detail

// The frame that the stand-in's CUDA runtime functions share.
#pragma once

#include "machine.h"

namespace stand_in {

/// Keeps a failure for cudaGetLastError.
template <class Body>
cudaError_t runtime_call(const char* function, Body body) {
  const cudaError_t error = call(function, body);
  if (error != cudaSuccess) this_thread().last_error = error;
  return error;
}

/// Also makes a context current, which `body` gets after the machine.
template <class Body>
cudaError_t context_call(const char* function, Body body) {
  return runtime_call(function, [&](Machine& machine) {
    const cudaError_t error = machine.bind_context();
    return error != cudaSuccess ? error : body(machine, this_thread().current());
  });
}

}  // namespace stand_in

// All that the runtime calls in CUDA. Each function has one signature in CUDA 12 and 13.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <optional>

#include "platform/address.h"

// Weak, so that a program with no objects links without a CUDA runtime.
#pragma weak cudaDeviceSynchronize
#pragma weak cudaFree
#pragma weak cudaGetDevice
#pragma weak cudaGetErrorName
#pragma weak cudaGetErrorString
#pragma weak cudaMalloc
#pragma weak cudaMemcpyAsync
#pragma weak cudaMemsetAsync
#pragma weak cudaStreamCreateWithFlags
#pragma weak cudaStreamDestroy
#pragma weak cudaStreamSynchronize
#pragma weak cudaThreadExchangeStreamCaptureMode

// The intercepted functions, under the names that lead past their wrappers.
namespace cuctor::detail::real {
__attribute__((weak)) decltype(cudaGetSymbolAddress) get_symbol_address __asm__(
    "__real_cudaGetSymbolAddress");
__attribute__((weak)) decltype(cudaLaunchKernel) launch_kernel __asm__("__real_cudaLaunchKernel");
__attribute__((weak)) decltype(cudaMemcpyToSymbolAsync) copy_to_symbol __asm__(
    "__real_cudaMemcpyToSymbolAsync");
}  // namespace cuctor::detail::real

namespace cuctor::detail {

/// The two APIs give the same numbers to the errors that they share.
inline cudaError_t to_error(CUresult result) { return static_cast<cudaError_t>(result); }

/// Memory that CUDA allocated, registered or loaded.
struct Allocation {
  /// Unlike the address, never used again.
  unsigned long long id;
  /// Null where it belongs to no context.
  CUcontext context;
  bool is_host_memory;
};

/// The driver's functions, looked up at run time so that programs need no -lcuda. Unlike the CUDA
/// runtime's, they create no context and leave cudaGetLastError alone.
struct Driver {
  /// Null until something else has loaded the driver.
  static const Driver* get() {
    const Driver* driver = loaded.load(std::memory_order_acquire);
    return driver != nullptr ? driver : load();
  }

  /// Sets `allocation` to the one that `address` is inside, if there is any.
  cudaError_t find_allocation(Address address, std::optional<Allocation>& allocation) const;

  decltype(&cuCtxGetCurrent) get_current_context;
  decltype(&cuCtxGetId) get_context_id;
  decltype(&cuCtxPushCurrent) push_context;
  decltype(&cuCtxPopCurrent) pop_context;
  CUresult (*get_stream_context)(CUstream, CUcontext*);
  decltype(&cuDevicePrimaryCtxGetState) get_primary_context_state;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary_context;
  decltype(&cuDevicePrimaryCtxRelease) release_primary_context;
  decltype(&cuPointerGetAttribute) get_pointer_attribute;
  decltype(&cuPointerGetAttributes) get_pointer_attributes;

 private:
  static const Driver* load();
  static std::atomic<const Driver*> loaded;
};

/// Makes a context current for its lifetime.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context)
      : error_(to_error(Driver::get()->push_context(context))) {}
  ~CurrentContext() {
    CUcontext popped = nullptr;
    if (error_ == cudaSuccess) Driver::get()->pop_context(&popped);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

  cudaError_t error() const { return error_; }

 private:
  cudaError_t error_;
};

/// For its lifetime, lets this thread allocate and wait without invalidating a stream capture.
class RelaxedCapture {
 public:
  RelaxedCapture() : error_(cudaThreadExchangeStreamCaptureMode(&mode_)) {}
  ~RelaxedCapture() {
    if (error_ == cudaSuccess) cudaThreadExchangeStreamCaptureMode(&mode_);
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

  cudaError_t error() const { return error_; }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  cudaError_t error_;
};

}  // namespace cuctor::detail

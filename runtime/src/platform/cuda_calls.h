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
#pragma weak cudaStreamSynchronize
#pragma weak cudaThreadExchangeStreamCaptureMode

// The intercepted functions, under the names that lead past their wrappers.
namespace cuctor::detail::real {
__attribute__((weak)) decltype(cudaGetSymbolAddress) get_symbol_address __asm__(
    "__real_cudaGetSymbolAddress");
__attribute__((weak)) decltype(cudaLaunchKernel) launch_kernel __asm__("__real_cudaLaunchKernel");
__attribute__((weak)) decltype(cudaMemcpyToSymbolAsync) copy_to_symbol __asm__(
    "__real_cudaMemcpyToSymbolAsync");
__attribute__((weak)) decltype(cudaStreamCreateWithFlags) create_stream __asm__(
    "__real_cudaStreamCreateWithFlags");
__attribute__((weak)) decltype(cudaStreamDestroy) destroy_stream __asm__(
    "__real_cudaStreamDestroy");
__attribute__((weak)) decltype(cudaGetLastError) get_last_error __asm__("__real_cudaGetLastError");
__attribute__((weak)) decltype(cudaPeekAtLastError) peek_at_last_error __asm__(
    "__real_cudaPeekAtLastError");
}  // namespace cuctor::detail::real

namespace cuctor::detail {

/// The two APIs give the same numbers to the errors that they share.
inline cudaError_t to_error(CUresult result) { return static_cast<cudaError_t>(result); }

/// Whether `error` is what every call gives once a kernel has faulted its context.
inline bool is_kernel_fault(cudaError_t error) {
  return error >= cudaErrorIllegalAddress && error < cudaErrorNotPermitted &&
         error != cudaErrorContextIsDestroyed;
}

/// An error for cudaGetLastError to give, of which this binary's CUDA runtime has no record.
inline thread_local cudaError_t unreported_error = cudaSuccess;

/// Whether this thread is in a generated upload function, whose copy is the runtime's own.
inline thread_local bool is_uploading = false;

/// Never used again, even after a reset.
using ContextId = unsigned long long;

/// Memory that CUDA allocated, registered or loaded.
struct CudaAllocation {
  /// Unlike the address, never used again.
  unsigned long long id;
  /// Null where it belongs to no context.
  CUcontext context;
  bool is_host_memory;
  Range range;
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
  cudaError_t find_allocation(Address address, std::optional<CudaAllocation>& allocation) const;

  /// Finds the context in which a stream's work runs. Sets `context` to null for a default stream,
  /// which stands for the current context.
  CUresult find_context(cudaStream_t stream, CUcontext& context, ContextId& id) const {
    context = nullptr;
    if (stream != cudaStreamLegacy && stream != cudaStreamPerThread) {
      const CUresult result = get_stream_context(stream, &context);
      if (result != CUDA_SUCCESS) return result;
    }
    return get_context_id(context, &id);
  }

  decltype(&cuCtxGetId) get_context_id;
  CUresult (*get_stream_context)(CUstream, CUcontext*);
  decltype(&cuStreamIsCapturing) is_capturing;
  decltype(&cuCtxGetCurrent) get_current_context;
  decltype(&cuCtxPushCurrent) push_context;
  decltype(&cuCtxPopCurrent) pop_context;
  decltype(&cuDevicePrimaryCtxGetState) get_primary_context_state;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary_context;
  decltype(&cuDevicePrimaryCtxRelease) release_primary_context;
  decltype(&cuPointerGetAttribute) get_pointer_attribute;
  decltype(&cuPointerGetAttributes) get_pointer_attributes;
  /// Invalidates a capture of the stream.
  decltype(&cuStreamGetId) get_stream_id;
  CUresult (*get_capture_info)(CUstream, CUstreamCaptureStatus*, cuuint64_t* id, CUgraph*,
                               const CUgraphNode**, std::size_t*);
  decltype(&cuStreamWaitEvent) wait_for_event;
  decltype(&cuMemcpyHtoDAsync) copy_to_device;
  decltype(&cuMemFreeAsync) free_in_order;
  decltype(&cuEventCreate) create_event;
  decltype(&cuEventDestroy) destroy_event;
  decltype(&cuEventRecord) record_event;
  decltype(&cuEventQuery) query_event;
  decltype(&cuEventSynchronize) synchronize_event;
  /// Null before CUDA 12.5.
  CUresult (*record_context_event)(CUcontext, CUevent);

 private:
  static const Driver* load();
  static std::atomic<const Driver*> loaded;
};

/// The CUDA allocation that `address` is inside, if the driver is loaded and knows one.
std::optional<CudaAllocation> find_cuda_allocation(Address address);

/// Makes a context current for its lifetime.
class CurrentContext {
 public:
  /// Does nothing for null.
  explicit CurrentContext(CUcontext context)
      : context_(context),
        error_(context != nullptr ? to_error(Driver::get()->push_context(context)) : cudaSuccess) {}
  ~CurrentContext() {
    if (context_ != nullptr && error_ == cudaSuccess) Driver::get()->pop_context(&context_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

  cudaError_t error() const { return error_; }

 private:
  CUcontext context_;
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

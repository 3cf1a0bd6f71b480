// The CUDA runtime's devices, errors, streams and memory.

#include <cuda_runtime_api.h>

#include <cstring>

#include "runtime_call.h"

using namespace stand_in;

namespace {

cudaError_t allocate(const char* function, void** start, std::size_t size, Allocation::Kind kind) {
  return context_call(function, [&](Machine& machine, CUcontext context) {
    const cudaError_t error = machine.check_capture();
    if (error == cudaSuccess) *start = machine.allocate(size, kind, context);
    return error;
  });
}

cudaError_t release(const char* function, void* start) {
  return context_call(function, [&](Machine& machine, CUcontext context) {
    if (const cudaError_t error = machine.check_capture(); error != cudaSuccess) return error;
    if (start == nullptr) return cudaSuccess;
    if (machine.allocations.count(start) == 0) return cudaErrorInvalidValue;
    machine.drain(context);
    machine.free(start);
    return cudaSuccess;
  });
}

cudaError_t copy(const char* function, void* to, const void* from, std::size_t size,
                 cudaMemcpyKind kind, cudaStream_t stream) {
  return context_call(function, [&](Machine& machine, CUcontext) {
    const bool writes = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool reads = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    if (size == 0) return cudaSuccess;
    if ((writes && machine.find(to, size) == nullptr) ||
        (reads && machine.find(from, size) == nullptr)) {
      return cudaErrorInvalidValue;
    }
    return machine.submit_copy(stream, to, from, size);
  });
}

cudaError_t fill(const char* function, void* at, int value, std::size_t size, cudaStream_t stream) {
  return context_call(function, [&](Machine& machine, CUcontext) {
    if (machine.find(at, size) == nullptr) return cudaErrorInvalidValue;
    return machine.submit(stream, [=] { std::memset(at, value, size); });
  });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetLastError() { return std::exchange(this_thread().last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return this_thread().last_error; }

const char* cudaGetErrorName(cudaError_t error) {
#define STAND_IN_NAME(name) \
  case name:                \
    return #name
  switch (error) {
    STAND_IN_NAME(cudaSuccess);
    STAND_IN_NAME(cudaErrorContextIsDestroyed);
    STAND_IN_NAME(cudaErrorIllegalAddress);
    STAND_IN_NAME(cudaErrorInvalidDevice);
    STAND_IN_NAME(cudaErrorInvalidDevicePointer);
    STAND_IN_NAME(cudaErrorInvalidSymbol);
    STAND_IN_NAME(cudaErrorInvalidValue);
    STAND_IN_NAME(cudaErrorMemoryAllocation);
    STAND_IN_NAME(cudaErrorNoDevice);
    STAND_IN_NAME(cudaErrorNoKernelImageForDevice);
    STAND_IN_NAME(cudaErrorNotSupported);
    STAND_IN_NAME(cudaErrorStreamCaptureInvalidated);
    STAND_IN_NAME(cudaErrorStreamCaptureUnsupported);
    default:
      return "cudaErrorUnknown";
  }
}

const char* cudaGetErrorString(cudaError_t /*error*/) { return "from the stand-in"; }

cudaError_t cudaGetDeviceCount(int* count) {
  return runtime_call(__func__, [&](Machine& machine) {
    *count = machine.device_count;
    return *count != 0 ? cudaSuccess : cudaErrorNoDevice;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return runtime_call(__func__, [&](Machine&) {
    const Thread& thread = this_thread();
    *device = thread.current() != nullptr ? thread.current()->device : thread.device;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return runtime_call(__func__, [&](Machine& machine) {
    if (device < 0 || device >= machine.device_count) return cudaErrorInvalidDevice;
    Thread& thread = this_thread();
    if (!thread.stack.empty()) thread.stack.pop_back();
    thread.stack.push_back(&machine.primaries.at(thread.device = device));
    return machine.bind_context();
  });
}

cudaError_t cudaDeviceReset() {
  return runtime_call(__func__, [](Machine& machine) {
    CUcontext current = this_thread().current();
    CUcontext primary =
        &machine.primaries.at(current != nullptr ? current->device : this_thread().device);
    if (current == primary) machine.destroy_context(primary);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit /*limit*/, std::size_t /*value*/) {
  return context_call(__func__, [](Machine&, CUcontext) { return cudaSuccess; });
}

cudaError_t cudaDeviceSynchronize() {
  return context_call(__func__, [](Machine& machine, CUcontext context) {
    machine.drain(context);
    return Machine::status_of(context);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return context_call(__func__, [&](Machine& machine, CUcontext context) {
    *stream = machine.create_stream(context);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    machine.resolve(stream)->is_destroyed = true;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return context_call(__func__, [&](Machine& machine, CUcontext) {
    if (const cudaError_t error = machine.check_capture(); error != cudaSuccess) return error;
    if (machine.resolve(stream) != nullptr) Machine::run(machine.resolve(stream));
    return Machine::status_of(machine.context_of(stream));
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return runtime_call(__func__, [&](Machine&) {
    std::swap(*mode, this_thread().capture_mode);
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** start, std::size_t size) {
  return allocate(__func__, start, size, Allocation::Kind::device);
}

cudaError_t cudaMallocHost(void** start, std::size_t size) {
  return allocate(__func__, start, size, Allocation::Kind::pinned);
}

cudaError_t cudaHostAlloc(void** start, std::size_t size, unsigned /*flags*/) {
  return allocate(__func__, start, size, Allocation::Kind::pinned);
}

cudaError_t cudaMallocManaged(void** start, std::size_t size, unsigned /*flags*/) {
  return allocate(__func__, start, size, Allocation::Kind::managed);
}

cudaError_t cudaHostRegister(void* start, std::size_t size, unsigned /*flags*/) {
  return context_call(__func__, [&](Machine& machine, CUcontext context) {
    machine.allocations[start] = {size, Allocation::Kind::registered, context, ++machine.last_id};
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* start) { return release(__func__, start); }

cudaError_t cudaFreeHost(void* start) { return release(__func__, start); }

cudaError_t cudaHostUnregister(void* start) { return release(__func__, start); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return copy(__func__, to, from, size, kind, nullptr);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(__func__, to, from, size, kind, stream);
}

cudaError_t cudaMemset(void* at, int value, std::size_t size) {
  return fill(__func__, at, value, size, nullptr);
}

cudaError_t cudaMemsetAsync(void* at, int value, std::size_t size, cudaStream_t stream) {
  return fill(__func__, at, value, size, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

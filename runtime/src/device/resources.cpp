#include "device/resources.h"

#include <algorithm>
#include <utility>

namespace cuctor::detail {
namespace {

/// What cudaMalloc guarantees.
constexpr std::size_t device_alignment = 256;

}  // namespace

DeviceMemory Resources::allocate(const Task& task, std::size_t size, std::size_t alignment) {
  size += std::max(alignment, device_alignment) - device_alignment;
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  void* memory = nullptr;
  if (const cudaError_t error = cudaMalloc(&memory, size); error != cudaSuccess) {
    task.check(error, format("cudaMalloc of %zu bytes", size).c_str());
  }
  ++allocations_;
  return {bytes_at(align_up(address_of(memory), alignment)),
          [dropped = dropped_, memory](Byte*) { dropped->memory.push_back(memory); }};
}

void Resources::free_dropped(const Task& task, cudaStream_t stream) {
  for (std::vector<void*>& memory = dropped_->memory; !memory.empty(); memory.pop_back()) {
    const RelaxedCapture relaxed;
    task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
    // Only a device with memory pools can free without waiting for its kernels.
    const CUresult result = Driver::get()->free_in_order(address_of(memory.back()), stream);
    if (result == CUDA_ERROR_NOT_SUPPORTED) {
      task.check(cudaFree(memory.back()), "cudaFree");
    } else {
      task.check(result, "cuMemFreeAsync");
    }
    --allocations_;
  }
}

Event Resources::make_event(const Task& task) {
  CUevent event = nullptr;
  if (dropped_->events.empty()) {
    task.check(Driver::get()->create_event(&event, CU_EVENT_DISABLE_TIMING), "cuEventCreate");
  } else {
    event = dropped_->events.back();
    dropped_->events.pop_back();
  }
  return {event, [dropped = dropped_](CUevent unused) { dropped->events.push_back(unused); }};
}

cudaStream_t Resources::own_stream(const Task& task) {
  if (stream_ == nullptr)
    task.check(real::create_stream(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return stream_;
}

void Resources::wait(const Task& task, const char* work) {
  if (stream_ == nullptr) return;
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  task.check(cudaStreamSynchronize(stream_), work);
}

void Resources::read(const Task& task, void* to, Range from) {
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  task.check(cudaMemcpyAsync(to, pointer_to(from.begin), from.size, cudaMemcpyDeviceToHost,
                             own_stream(task)),
             "cudaMemcpyAsync");
  task.check(cudaStreamSynchronize(stream_), "cudaMemcpyAsync");
}

void Resources::release(const Task& task) {
  for (std::vector<void*>& memory = dropped_->memory; !memory.empty(); memory.pop_back()) {
    task.check(cudaFree(memory.back()), "cudaFree");
    --allocations_;
  }
  for (std::vector<CUevent>& events = dropped_->events; !events.empty(); events.pop_back()) {
    task.check(Driver::get()->destroy_event(events.back()), "cuEventDestroy");
  }
  if (stream_ != nullptr) task.check(real::destroy_stream(stream_), "cudaStreamDestroy");
  stream_ = nullptr;
}

}  // namespace cuctor::detail

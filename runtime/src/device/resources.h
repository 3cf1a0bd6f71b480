// What the runtime holds in one context: memory, events and a stream of its own.
#pragma once

#include <memory>
#include <vector>

#include "platform/cuda_calls.h"
#include "platform/failure.h"

namespace cuctor::detail {

/// Dropping one of these calls no CUDA, since that may happen at exit or after its context is gone.
/// It only returns the memory or event to its Resources.
using DeviceMemory = std::shared_ptr<Byte>;
using Event = std::shared_ptr<CUevent_st>;

/// A copy takes about as long to start as this many bytes take to move, so smaller gaps are copied
/// too.
constexpr std::size_t bridged_gap = std::size_t{16} << 10;

/// The context must be current.
class Resources {
 public:
  /// `alignment` is a power of two.
  DeviceMemory allocate(const Task& task, std::size_t size, std::size_t alignment);

  /// Frees the memory that has been dropped, in the order of `stream`.
  void free_dropped(const Task& task, cudaStream_t stream);

  Event make_event(const Task& task);

  /// Work in it neither waits for the user's nor joins a capture.
  cudaStream_t own_stream(const Task& task);

  /// Waits for `own_stream`. `work` names what is in it, as in "its constructor".
  void wait(const Task& task, const char* work);

  /// Copies from the device through `own_stream`, and waits.
  void read(const Task& task, void* to, Range from);

  bool holds_memory() const { return allocations_ != 0; }

  /// Frees everything. All of it must have been dropped, and no kernel may be running.
  void release(const Task& task);

 private:
  struct Dropped {
    std::vector<void*> memory;
    std::vector<CUevent> events;
  };

  std::shared_ptr<Dropped> dropped_ = std::make_shared<Dropped>();
  std::size_t allocations_ = 0;
  cudaStream_t stream_ = nullptr;
};

}  // namespace cuctor::detail

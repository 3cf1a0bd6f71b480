// The state behind the stand-in's two APIs.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "stand_in.h"

// CUDA's headers leave these types opaque.
// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st {
  int device = 0;
  unsigned long long id = 0;
  bool is_alive = false;
  bool has_faulted = false;
  std::map<const void*, void*> symbols;
  std::map<const void*, cudaStream_t> thread_streams;
};

struct CUgraph_st {
  std::vector<stand_in::Work> nodes;
};

struct CUstream_st {
  CUcontext context = nullptr;
  unsigned long long id = 0;
  std::deque<stand_in::Work> queue;
  /// How much of its work has been taken from the queue.
  std::size_t started = 0;
  cudaGraph_t capture = nullptr;
  bool is_capture_valid = true;
  bool is_destroyed = false;
};

struct CUevent_st {
  /// Streams, and how much work each had been given.
  std::vector<std::pair<cudaStream_t, std::size_t>> positions;
};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {

struct Allocation {
  enum class Kind { device, pinned, registered, managed, symbol };

  std::size_t size;
  Kind kind;
  CUcontext context;
  unsigned long long id;
};

struct Thread {
  std::vector<CUcontext> stack;
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

  CUcontext current() const { return stack.empty() ? nullptr : stack.back(); }
};

Thread& this_thread();

struct Machine {
  static Machine& get();

  /// Counts a call, and returns the error that a test has asked it to fail with.
  cudaError_t enter(const char* function);

  /// As every call of the CUDA runtime does: makes a context current, creating one if need be.
  cudaError_t bind_context();
  CUcontext activate_primary(int device);
  CUcontext create_context(int device);
  void destroy_context(CUcontext context);
  static cudaError_t status_of(CUcontext context);

  void* allocate(std::size_t size, Allocation::Kind kind, CUcontext context);
  void free(void* start);
  /// The allocation that holds all of the `size` bytes at `address`, or null.
  const Allocation* find(const void* address, std::size_t size = 1) const;
  /// Null if `twin` is no symbol's.
  void* find_symbol(CUcontext context, const void* twin);

  cudaStream_t create_stream(CUcontext context);
  /// Null for the legacy stream, whose work runs at once.
  cudaStream_t resolve(cudaStream_t stream);
  CUcontext context_of(cudaStream_t stream);
  cudaError_t submit(cudaStream_t stream, Work work);
  /// As CUDA does, is done with pageable memory when it returns, unless the stream is being
  /// captured.
  cudaError_t submit_copy(cudaStream_t stream, void* to, const void* from, std::size_t size);
  /// Runs the stream's work until `position` of it has started.
  static void run(cudaStream_t stream, std::size_t position = ~std::size_t{0});
  void drain(CUcontext context);
  /// For calls that are not allowed while any stream is capturing, unless the mode is relaxed.
  cudaError_t check_capture();
  Work bind_launch(const void* kernel, std::size_t threads, void** arguments, CUcontext context);

  std::recursive_mutex mutex;
  int device_count = 1;
  bool is_started = false;
  unsigned long long last_id = 0;
  std::array<CUctx_st, 8> primaries;
  std::deque<CUctx_st> other_contexts;
  std::deque<CUstream_st> streams;
  std::deque<CUgraph_st> graphs;
  std::deque<CUevent_st> events;
  std::map<const void*, Allocation> allocations;
  /// A freed address is the first choice for the next allocation of its size.
  std::multimap<std::size_t, void*> freed;

  struct Symbol {
    std::string name;
    std::size_t size;
    void** module;
    bool is_loadable = true;
  };
  std::map<const void*, Symbol> symbols;
  std::map<const void*, Binder> binders;

  CUcontext running_context = nullptr;
  std::size_t running_threads = 0;

  std::map<std::string, std::size_t> calls;
  std::size_t calls_until_failure = 0;
  cudaError_t failure = cudaSuccess;
  const char* failed_function = nullptr;
  bool forbids_calls = false;
};

/// Runs the body of an API function.
template <class Body>
cudaError_t call(const char* function, Body body) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  const cudaError_t error = machine.enter(function);
  return error != cudaSuccess ? error : body(machine);
}

}  // namespace stand_in

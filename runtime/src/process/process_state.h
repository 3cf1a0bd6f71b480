// What the binaries of a process share. Each has its own copy of the runtime, perhaps of another
// release, and perhaps its own CUDA runtime, so all here is plain C data and its layout is frozen:
// a change needs a new type of ELF note.
#pragma once

#include <cuctor/cuctor.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "platform/address.h"

namespace cuctor::detail {

/// A Failure, in a form that can cross between binaries and outlive the one it came from.
struct Report {
  std::array<char, 256> object;
  std::array<char, 1024> file;
  unsigned line;
  cudaError_t error;
  std::array<char, 3072> message;
};

/// A binary that has objects. Its functions are called with the process state locked, act on the
/// current context, and fill in the report when they fail.
struct Member {
  /// `caller` is the Member of the binary whose call this is, whether or not that has joined.
  cudaError_t (*prepare)(const Member* caller, Report* report);
  cudaError_t (*finalize)(Report* report);
  /// Reports that there is no context, because `call` failed. Succeeds if no object needs one.
  cudaError_t (*do_without_context)(cudaError_t error, const char* call, Report* report);
  /// Sets `device` if `host` is in the twin of one of the binary's symbols.
  cudaError_t (*translate)(Address host, Address* device);
  Member* next;
  Member* previous;
};

class ProcessState {
 public:
  /// The one instance, which is found through an ELF note in each binary, since symbols would not
  /// reach an executable or a library loaded with RTLD_LOCAL.
  static ProcessState& get();

  /// Lets go of it, as this binary is unloaded. The last binary to do so frees it.
  static void release();

  /// Recursive.
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

  // These need no lock.
  bool has_members() const { return first_.load(std::memory_order_acquire) != nullptr; }
  /// Changes whenever a context that was ready may no longer be. Never 0.
  std::uint64_t epoch() const { return epoch_.load(std::memory_order_acquire); }
  void advance_epoch() { ++epoch_; }

  // These do.
  Member* first_member() const { return first_.load(); }
  Member* last_member() const { return last_; }
  void join(Member& member);
  void leave(Member& member);
  cuctor_error_handler handler() const { return handler_; }
  cuctor_error_handler exchange_handler(cuctor_error_handler handler);
  /// Whether any context has been prepared. Until then, finalizing must not start CUDA.
  bool has_used_cuda() const { return has_used_cuda_; }
  void note_use_of_cuda() { has_used_cuda_ = true; }

 private:
  static ProcessState& attach();

  std::atomic<std::uint64_t> epoch_{1};
  std::atomic<Member*> first_{nullptr};
  Member* last_ = nullptr;
  pthread_mutex_t mutex_ = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  cuctor_error_handler handler_ = nullptr;
  bool has_used_cuda_ = false;
  std::atomic<unsigned> binaries_{0};
};

/// This binary's pointer to the process state, which its ELF note leads to.
extern "C" __attribute__((visibility("hidden"))) std::atomic<ProcessState*> cuctor_process_state;

inline ProcessState& ProcessState::get() {
  ProcessState* process = cuctor_process_state.load(std::memory_order_acquire);
  return process != nullptr ? *process : attach();
}

/// Whether dlclose is on the stack. Static destructors alone cannot tell that from exit.
bool is_inside_dlclose();

}  // namespace cuctor::detail

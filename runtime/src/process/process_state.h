// What the binaries of a process share. As in member.h, all here is plain C data.
#pragma once

#include <cuctor/cuctor.h>
#include <pthread.h>

#include <atomic>

#include "process/member.h"

namespace cuctor::detail {

/// That one thread has named one object. It has a cache line to itself.
struct alignas(64) Opening {
  Address object;
  pthread_t thread;
  /// Of the full-expressions that are writing it. Only that thread changes this, and without a
  /// lock.
  unsigned count;
  bool is_kept;
  Opening* next;
};

class ProcessState {
 public:
  /// The one instance, which is found through an ELF note in each binary, since symbols would not
  /// reach an executable or a library loaded with RTLD_LOCAL.
  static ProcessState& get();

  /// Null until this binary has called `get`.
  static ProcessState* find();

  /// Lets go of it, as this binary is unloaded. The last binary to do so frees it.
  static void release();

  /// Recursive.
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

  // These need no lock.

  bool has_members() const { return first_.load(std::memory_order_acquire) != nullptr; }
  /// Changes whenever a launch, or a use of an object's name, may have more to do than the last one
  /// like it. Never 0.
  std::uint64_t epoch() const { return epoch_.load(std::memory_order_acquire); }
  /// Changes when a context may end. Never 0.
  std::uint64_t endings() const { return endings_.load(std::memory_order_acquire); }

  // These do.

  void advance_epoch() { epoch_.store(epoch() + 1, std::memory_order_release); }
  void note_ending() {
    ++endings_;
    advance_epoch();
  }

  Member* first_member() const { return first_.load(); }
  Member* last_member() const { return last_; }
  void join(Member& member);
  void leave(Member& member);

  /// How many symbols, in all binaries, stand for the host variable at `object`.
  std::size_t count_symbols(Address object) const;

  /// The calling thread's. It lasts as long as the process state.
  Opening& opening_of(Address object);
  bool is_named(Address object) const;
  /// Whether the host may write the object at any moment.
  bool is_open(Address object) const;
  /// For an object whose life has ended.
  void close(Address object);

  cuctor_error_handler handler = nullptr;
  /// Whether any context has been used. Until then, finalizing must not start CUDA.
  bool has_used_cuda = false;
  /// Counts the objects that another binary's pointers have led to.
  std::uint64_t shared_objects = 0;

 private:
  static ProcessState& attach();
  static std::size_t bucket_of(Address object) { return hash<10>(object); }

  std::atomic<std::uint64_t> epoch_{1};
  std::atomic<std::uint64_t> endings_{1};
  std::atomic<Member*> first_{nullptr};
  Member* last_ = nullptr;
  pthread_mutex_t mutex_ = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  std::atomic<unsigned> binaries_{0};
  std::array<Opening*, 1024> openings_{};
};

/// This binary's pointer to the process state. Other binaries recognize it by the first two words.
struct Anchor {
  std::uint64_t magic;
  const Anchor* self;
  std::atomic<ProcessState*> state;
};

extern __attribute__((visibility("hidden"))) Anchor anchor;

inline ProcessState* ProcessState::find() { return anchor.state.load(std::memory_order_acquire); }

inline ProcessState& ProcessState::get() {
  ProcessState* process = find();
  return process != nullptr ? *process : attach();
}

}  // namespace cuctor::detail

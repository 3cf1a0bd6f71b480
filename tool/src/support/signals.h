// What a signal that asks the process to stop does: it ends the children, undoes unfinished work,
// and then ends the process, as it would have without any of this.
#pragma once

#include <spawn.h>

#include <functional>
#include <list>
#include <mutex>

namespace cuctor {

/// Comes before the first thread starts.
void handle_signals();

/// Does not return if such a signal has arrived.
void stop_if_interrupted();

/// While the lock is held, nothing is undone. It cannot be had once undoing has begun.
std::unique_lock<std::recursive_mutex> hold_back_signals();

/// Lets a child start with the signals as this process found them.
void restore_signals(posix_spawnattr_t& attributes);

/// Runs a function at the end of its scope, or else on such a signal. Later ones go first.
class Cleanup {
 public:
  explicit Cleanup(std::function<void()> action);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();

 private:
  std::list<std::function<void()>>::iterator action_;
};

}  // namespace cuctor

#include "support/signals.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>
#include <vector>

namespace cuctor {
namespace {

constexpr int stop_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXCPU};

struct SignalState {
  std::recursive_mutex mutex;
  std::list<std::function<void()>> cleanups;
  /// Those that this process has blocked, and that stay pending until it is ready to end.
  sigset_t awaited{};
  sigset_t original_mask{};
  bool ignored_file_limit = false;
};

/// Never destroyed, since a signal may come during exit.
SignalState& signal_state() {
  static SignalState& state = *new SignalState;
  return state;
}

bool is_ignored(int signal) {
  struct sigaction action;
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// A compiler does not pass a signal on to the programs that it runs. They stay in this process's
/// group, for the sake of the terminal, so they are found by their parents.
std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    std::string status;
    std::getline(std::ifstream(entry->path() / "stat"), status);
    const size_t name_end = status.rfind(") ");
    if (name_end == std::string::npos || !std::isdigit(entry->path().filename().c_str()[0]))
      continue;
    children.emplace(std::stoi(status.substr(name_end + 4)), std::stoi(status));
  }
  std::vector<pid_t> found = {getpid()};
  for (size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = children.equal_range(found[i]); child != end; ++child) {
      found.push_back(child->second);
    }
  }
  return {found.begin() + 1, found.end()};
}

/// They get a moment to remove their own files, which nvcc does only on SIGINT.
void end_descendants() {
  using namespace std::chrono_literals;
  // Orphans now become this process's children, and can be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  std::vector<pid_t> told;
  for (pid_t ended = 0; ended >= 0; ended = waitpid(-1, nullptr, WNOHANG)) {
    if (ended != 0) continue;
    const bool is_late = std::chrono::steady_clock::now() > deadline;
    for (const pid_t process : descendants()) {
      if (!is_late && std::count(told.begin(), told.end(), process) != 0) continue;
      kill(told.emplace_back(process), is_late ? SIGKILL : is_ignored(SIGINT) ? SIGTERM : SIGINT);
    }
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace

void handle_signals() {
  SignalState& state = signal_state();
  for (const int signal : stop_signals) {
    if (!is_ignored(signal)) sigaddset(&state.awaited, signal);
  }
  state.ignored_file_limit = is_ignored(SIGXFSZ);
  // LLVM installs its handlers only once. They would take some of these signals for crashes.
  llvm::EnablePrettyStackTrace();
  llvm::sys::PrintStackTraceOnErrorSignal("cuctor");
  for (const int signal : stop_signals) {
    std::signal(signal, sigismember(&state.awaited, signal) != 0 ? SIG_DFL : SIG_IGN);
  }
  // A write past `ulimit -f` then fails, and is reported like any other.
  std::signal(SIGXFSZ, SIG_IGN);

  const int descriptor = signalfd(-1, &state.awaited, SFD_CLOEXEC);
  if (descriptor < 0) return;
  pthread_sigmask(SIG_BLOCK, &state.awaited, &state.original_mask);
  std::thread([descriptor] {
    for (pollfd arrival{descriptor, POLLIN}; true; poll(&arrival, 1, -1)) stop_if_interrupted();
  }).detach();
}

void stop_if_interrupted() {
  SignalState& state = signal_state();
  sigset_t pending;
  sigpending(&pending);
  sigandset(&pending, &pending, &state.awaited);
  if (sigisemptyset(&pending) != 0) return;
  const auto lock = hold_back_signals();
  end_descendants();
  for (const std::function<void()>& cleanup : state.cleanups) cleanup();
  llvm::sys::RunInterruptHandlers();
  pthread_sigmask(SIG_UNBLOCK, &state.awaited, nullptr);
  // The first process of a container survives signals that have no handler.
  for (const int signal : stop_signals) {
    if (sigismember(&pending, signal) != 0) _exit(128 + signal);
  }
}

std::unique_lock<std::recursive_mutex> hold_back_signals() {
  return std::unique_lock(signal_state().mutex);
}

void restore_signals(posix_spawnattr_t& attributes) {
  sigset_t defaults;
  sigemptyset(&defaults);
  if (!signal_state().ignored_file_limit) sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setsigmask(&attributes, &signal_state().original_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

Cleanup::Cleanup(std::function<void()> action) {
  const auto lock = hold_back_signals();
  signal_state().cleanups.push_front(std::move(action));
  action_ = signal_state().cleanups.begin();
}

Cleanup::~Cleanup() {
  const auto lock = hold_back_signals();
  (*action_)();
  signal_state().cleanups.erase(action_);
}

}  // namespace cuctor

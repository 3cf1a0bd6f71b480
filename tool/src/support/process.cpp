#include "support/process.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/StringSaver.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "support/diagnostic.h"
#include "support/signals.h"

// llvm::sys::ExecuteAndWait can neither set the child's directory nor report its signal.

namespace cuctor {
namespace {

llvm::Error cannot_run(const Arguments& command, int error) {
  return input_error("cannot run " + quote(command.front()) + ": " +
                     std::generic_category().message(error));
}

/// An anonymous file. Unlike a pipe it never fills up, so the child can be waited for first.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("cuctor", MFD_CLOEXEC)) {}
  ~Capture() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  int descriptor() const { return descriptor_; }

  llvm::Error read_into(std::string& text) const {
    llvm::SmallString<0> buffer;
    lseek(descriptor_, 0, SEEK_SET);
    if (auto error = llvm::sys::fs::readNativeFileToEOF(descriptor_, buffer)) return error;
    text = buffer.str();
    return llvm::Error::success();
  }

 private:
  int descriptor_;
};

llvm::Expected<Outcome> spawn_and_wait(const Arguments& command,
                                       const posix_spawn_file_actions_t* actions) {
  Arguments copy = command;
  std::vector<char*> argv;
  for (std::string& argument : copy) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  restore_signals(attributes);
  pid_t child = 0;
  auto lock = hold_back_signals();
  int error = posix_spawnp(&child, argv[0], actions, &attributes, argv.data(), environ);
  lock.unlock();
  posix_spawnattr_destroy(&attributes);
  int status = 0;
  while (error == 0 && waitpid(child, &status, 0) < 0) error = errno == EINTR ? 0 : errno;
  // The end of a child that was interrupted too is no failure to report.
  stop_if_interrupted();
  if (error != 0) return cannot_run(command, error);
  return Outcome{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
}

}  // namespace

Arguments split_words(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<Outcome> run(const Arguments& command) { return spawn_and_wait(command, nullptr); }

llvm::Expected<Outcome> capture(const Arguments& command, const std::string& directory) {
  const Capture out;
  const Capture err;
  if (out.descriptor() < 0 || err.descriptor() < 0) return cannot_run(command, errno);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  llvm::Expected<Outcome> outcome = spawn_and_wait(command, &actions);
  posix_spawn_file_actions_destroy(&actions);
  if (!outcome) return outcome;
  if (auto error = out.read_into(outcome->out)) return error;
  if (auto error = err.read_into(outcome->err)) return error;
  return outcome;
}

}  // namespace cuctor

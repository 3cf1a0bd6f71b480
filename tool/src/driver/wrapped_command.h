// The user's command, as the wrapper runs it: with the runtime's flags, and in such a way that
// ccache and sccache give hits, but never a stale one.
#pragma once

#include "driver/rewrite.h"

namespace cuctor {

class WrappedCommand {
 public:
  /// `words` are any launchers, then the compiler and its arguments.
  static llvm::Expected<WrappedCommand> read(llvm::ArrayRef<std::string> words,
                                             const Installation& installation);

  const Toolchain& toolchain() const { return *toolchain_; }
  /// Whether a launcher, which may be a cache, sees the command.
  bool has_launcher() const { return !launchers_.empty() || !linked_launcher_.empty(); }

  Arguments words() const { return wrapped(toolchain_->command(changes_)); }
  /// Runs it, and keeps what it prints. It may leave files in `directory`.
  llvm::Expected<Outcome> compile(CommandChanges changes, const std::string& directory) const;

  /// ccache normally compares the device pass alone, and misses an edit to code that only the host
  /// pass sees. This has it compare the files that a depfile names, and asks for one with them all.
  llvm::Error enter_depend_mode();
  /// For a cache that has no such mode, adds a declaration that changes with the user's files.
  void stamp(Rewrite& rewrite) const;

  /// Whether ccache rewrites the path of `source` to a relative one.
  bool is_under_base_directory(const std::string& source) const;

 private:
  Arguments wrapped(const Arguments& command) const;
  /// Empty if it is not among the launchers.
  std::string find_ccache() const;
  llvm::Expected<std::string> scratch_file(llvm::StringRef name);
  llvm::Error save_standard_input();

  Arguments launchers_;
  /// The cache to which the compiler's name is a link, if it is one.
  std::string linked_launcher_;
  std::unique_ptr<Toolchain> toolchain_;
  Arguments runtime_flags_;
  /// Those that every run of the command gets.
  CommandChanges changes_;
  std::optional<ScratchDirectory> scratch_;
};

}  // namespace cuctor

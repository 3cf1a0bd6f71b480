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
  bool has_launcher() const { return !launchers_.empty(); }

  /// With other files for some of the inputs and forced includes.
  Arguments words(std::map<std::string, std::string> paths = {}) const;

  /// ccache normally compares the device pass alone, and misses an edit to code that only the host
  /// pass sees. This has it compare the files that a depfile names, and asks for one with them all.
  llvm::Error enter_depend_mode();
  /// For a cache that has no such mode, adds a declaration that changes with the user's files.
  void stamp(Rewrite& rewrite) const;

  /// Whether the command hides where `source` is, so that its rewrite must too.
  bool hides_folder_of(const std::string& source) const;

 private:
  Arguments launchers_;
  std::unique_ptr<Toolchain> toolchain_;
  Arguments runtime_flags_;
  CommandChanges changes_;
  /// For the depfile, if the user asked for none.
  std::optional<ScratchDirectory> scratch_;
};

}  // namespace cuctor

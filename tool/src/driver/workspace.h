#pragma once

#include "driver/wrapped_command.h"

namespace cuctor {

/// The folder for the sources that the wrapper generates: `OUTPUT.cuctor`, beside the output.
/// Its name is the same in every run, since a compiler may hash a source's path into the object.
class Workspace {
 public:
  /// A command with no `-o` gets a temporary folder, unless it is kept or a cache sees its name.
  Workspace(const WrappedCommand& command, bool keep);

  /// Removes the folder in the end, even if it was to be kept.
  void discard();

  /// For the rewrite of the command's `index`th source. It keeps the file's name, from which the
  /// compiler derives others.
  llvm::Expected<Placement> place(size_t index);

  /// Runs the command on the rewrites, one for each source. Its outputs and messages name the
  /// user's files and not the generated ones, and its depfiles also name `tool`. If a source has
  /// not been analyzed, the compiler refuses device code that uses the host's variables or
  /// functions.
  llvm::Expected<Outcome> compile(llvm::MutableArrayRef<Rewrite> rewrites, const std::string& tool);

 private:
  /// Writes the files, and notes how the command must change for them.
  llvm::Error write(const std::string& source, Rewrite& rewrite, CommandChanges& changes);
  std::string way_back_from(llvm::StringRef output) const;
  llvm::Error repair_depfile(const Rewrite& rewrite, llvm::ArrayRef<PrefixMap> names,
                             const std::string& tool) const;

  const WrappedCommand& command_;
  const Request& request_;
  bool keep_;
  /// Empty until the first `place`, if the output has no place beside it.
  std::string directory_;
  std::optional<ScratchDirectory> cleanup_;
};

}  // namespace cuctor

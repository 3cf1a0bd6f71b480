#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>

#include "driver/rewrite.h"
#include "support/files.h"
#include "toolchain/nvcc/command.h"

namespace cuctor {

/// The folder for the sources that the wrapper generates: `OUTPUT.cuctor`, beside nvcc's output.
/// Its name is the same in every run, since nvcc hashes a source's path into the object file.
class Workspace {
 public:
  /// A command with no `-o` gets a temporary folder, unless it is kept or a cache sees its name.
  Workspace(const NvccCommand& command, bool keep, bool is_cached);

  /// Whether an earlier run left the folder.
  bool was_kept() const;

  /// Where the rewrite of `source` goes. It keeps the file's name, from which nvcc derives others.
  llvm::Expected<std::string> path_for(const std::string& source);
  llvm::Error write(const Output& output);

  /// Removes the folder in the end, even if it was to be kept.
  void discard();

  /// Makes the depfile that nvcc wrote, if any, name the user's files and not the generated ones.
  llvm::Error repair_depfile(const Rewrite& rewrite, const std::string& tool) const;

 private:
  std::string depfile_for(llvm::StringRef source) const;

  const NvccCommand& command_;
  bool keep_;
  /// Empty until the first `path_for`, if the output has no place beside it.
  std::string directory_;
  std::optional<ScratchDirectory> cleanup_;
  llvm::StringMap<unsigned> name_counts_;
};

}  // namespace cuctor

// Runs other programs. No shell is involved, so arguments are never quoted or expanded.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace cuctor {

using Arguments = std::vector<std::string>;

struct Outcome {
  /// The exit status, or 128 plus the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

/// Splits text into words by a shell's quoting rules, and expands nothing.
Arguments split_words(llvm::StringRef text);

/// Runs a command with this process's standard streams.
llvm::Expected<Outcome> run(const Arguments& command);

/// Runs a command in `directory` (by default the current one), and collects what it prints.
llvm::Expected<Outcome> capture(const Arguments& command, const std::string& directory = "");

}  // namespace cuctor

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

/// Runs a command with this process's standard streams, and returns its status.
llvm::Expected<int> run(const Arguments& command);

/// Runs a command in `directory` (by default the current one), and collects what it prints.
llvm::Expected<Outcome> capture(const Arguments& command, const std::string& directory = "");

}  // namespace cuctor

// How nvcc reads a source: the macros and search paths of its host pass and of each device pass.
#pragma once

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

#include "toolchain/nvcc/command.h"

namespace cuctor {

struct Passes {
  /// The host compiler's flags that affect parsing, in the spelling that Clang takes.
  Arguments host;
  std::vector<Arguments> devices;
  /// The host compiler's own include directories, in order.
  std::vector<std::string> default_directories;
  /// The CUDA toolkit's include directories.
  std::vector<std::string> toolkit_directories;
  /// The macros by which the host compiler identifies itself, such as `__GNUC__`.
  std::map<std::string, std::string> compiler_macros;
  bool relaxed_constexpr = false;
  /// Whether the host compiler evaluates a call's arguments from the last to the first.
  bool evaluates_right_to_left = false;
};

/// Asks nvcc, and its host compiler, how they would read a source under the command's flags.
llvm::Expected<Passes> ask_for_passes(const NvccCommand& command);

/// Whether nvcc compiles `source` as it is, under the command's flags and `extra_flags`.
llvm::Expected<bool> nvcc_accepts(const NvccCommand& command, const std::string& source,
                                  const Arguments& extra_flags);

}  // namespace cuctor

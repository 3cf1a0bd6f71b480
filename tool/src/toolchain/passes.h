// How a compiler reads a source: the macros and search paths of its host and device passes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/process.h"

namespace cuctor {

struct Passes {
  /// The host compiler's flags that affect parsing, in the spelling that Clang takes.
  Arguments host;
  std::vector<Arguments> devices;
  /// The host compiler's own include directories, in order.
  std::vector<std::string> default_directories;
  /// The CUDA toolkit's include directories.
  std::vector<std::string> toolkit_directories;
  /// The files and folders that are the toolkit's, also in a directory that it shares with others.
  std::vector<std::string> toolkit_paths;
  /// The macros by which the host compiler identifies itself, such as `__GNUC__`.
  std::map<std::string, std::string> compiler_macros;
  bool relaxed_constexpr = false;
  /// Whether the host compiler evaluates a call's arguments from the last to the first.
  bool evaluates_right_to_left = false;
  /// Whether device code is compiled separately, as by -rdc=true.
  bool is_relocatable = false;
  /// The year of the C++ standard, such as 2017.
  unsigned standard = 0;
};

}  // namespace cuctor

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
  /// Whose rules say which device objects are taken, and which of those come out wrong.
  enum class Rules { nvcc, clang } rules = Rules::nvcc;
  /// Whether device code may call any `constexpr` function, and any lambda, that has no mark.
  bool relaxed_constexpr = false;
  bool relaxed_lambdas = false;
  /// Whether a `__host__` and a `__device__` function may have the same name and parameters.
  bool overloads_by_side = false;
  /// Whether host code finds the value of a `const` device variable at that variable's address.
  bool host_has_constants = true;
  /// Whether `__managed__` means anything.
  bool has_managed_memory = true;
  /// Whether the host compiler evaluates a call's arguments from the last to the first.
  bool evaluates_right_to_left = false;
  /// Whether device code is compiled separately, as by -rdc=true.
  bool is_relocatable = false;
  /// The year of the C++ standard, such as 2017.
  unsigned standard = 0;
};

}  // namespace cuctor

// What the tokens of one file show, with no preprocessing.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

namespace cuctor {

struct Skim {
  /// By a mark such as `__constant__`.
  bool may_declare_device_variable = false;
  /// Whether nvcc may say nothing of the host's variables or functions in device code: a pragma
  /// silences it, or the toolkit may be given one of the library's function objects.
  bool hides_host_use = false;
  /// Whether it has a `constexpr` function, in which nvcc may take a host variable and only trap.
  bool has_constexpr_function = false;
  /// The names in its `#include` lines, under whichever condition.
  std::vector<std::string> headers;
  /// The macros that stand for such a name.
  std::vector<std::string> header_macros;
  /// Each macro that it defines, with the names in the definition.
  std::vector<std::pair<std::string, std::vector<std::string>>> macros;
  /// The names in front of each function that has a static object. In device code such an object
  /// needs no mark, and any of these names may be a macro for `__device__`.
  std::vector<std::string> heads_of_statics;
  /// The macros whose definitions have such an object.
  std::vector<std::string> macros_with_statics;
};

/// Passes over only what is plainly a function, or memory that no constructor can concern.
/// A null must follow `text`. Each of `static_macros` counts as the declaration of a static object.
Skim skim(llvm::StringRef text, const llvm::StringSet<>& static_macros = {});

}  // namespace cuctor

// What the tokens of one file show, with no preprocessing.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace cuctor {

struct Skim {
  /// If so, the lists may be incomplete.
  bool may_declare_device_variable = false;
  /// The names in its `#include` lines, under whichever condition.
  std::vector<std::string> headers;
  /// The macros that stand for such a name.
  std::vector<std::string> header_macros;
  std::vector<std::string> defined_macros;
};

/// Passes over only what is plainly a function, or memory that no constructor can concern.
/// A null must follow `text`.
Skim skim(llvm::StringRef text);

}  // namespace cuctor

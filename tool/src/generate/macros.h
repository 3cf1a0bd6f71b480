// Keeps the user's macros away from generated code.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>

#include "model/sources.h"

namespace cuctor {

class Macros {
 public:
  /// Takes every name that any `#define` has, whether or not a pass sees it.
  explicit Macros(const Sources& sources);

  bool may_disturb(llvm::StringRef code) const { return !names_in(code).empty(); }

  /// `code`, which has none of the user's text. If a macro may disturb it, it is put between
  /// directives that hide the macro, and what follows is on `line`, if that is given.
  std::string shield(const std::string& code, unsigned line = 0) const;

 private:
  llvm::SmallVector<llvm::StringRef> names_in(llvm::StringRef code) const;

  llvm::StringSet<> names_;
};

/// Calls `visit` with each identifier of generated code, outside its strings and comments.
void for_each_identifier(llvm::StringRef code, llvm::function_ref<void(llvm::StringRef)> visit);

}  // namespace cuctor

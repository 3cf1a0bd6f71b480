// Keeps the user's macros away from generated code.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>

#include "model/sources.h"

namespace cuctor {

class Macros {
 public:
  /// Takes every name that `-D` or any `#define` has, whether or not a pass sees it.
  explicit Macros(const Sources& sources);

  /// Those that `-D` or the user's `-include` may define, before the main source's first line.
  static Macros of_command_line(const Sources& sources);

  bool may_disturb(llvm::StringRef code) const { return !names_in(code).empty(); }

  /// `code`, which has none of the user's text. If a macro may disturb it, it is put between
  /// directives that hide the macro, and what follows is on `line`, if that is given.
  std::string shield(const std::string& code, unsigned line = 0) const {
    return hide(names_in(code), code, line);
  }

  /// The same for code that includes `headers`.
  std::string shield_with(const std::string& code, const std::string& headers) const {
    return hide(names_in(headers + code), code, 0);
  }

 private:
  Macros() = default;

  void add_defined_in(llvm::StringRef text);
  void add(llvm::StringRef name);
  static std::string hide(llvm::ArrayRef<llvm::StringRef> names, const std::string& code,
                          unsigned line);
  llvm::SmallVector<llvm::StringRef> names_in(llvm::StringRef code) const;

  llvm::StringSet<> names_;
};

/// Calls `visit` with each identifier of generated code, outside its strings and comments.
void for_each_identifier(llvm::StringRef code, llvm::function_ref<void(llvm::StringRef)> visit);

}  // namespace cuctor

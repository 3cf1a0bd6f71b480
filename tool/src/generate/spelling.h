// Reuses the user's own text for the parts of a declaration.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

#include "generate/editor.h"
#include "generate/macros.h"
#include "model/declaration.h"

namespace cuctor {

/// Text to put in place of a span.
using Substitution = std::pair<Span, std::string>;

class Spelling {
 public:
  Spelling(const Declaration& declaration, const Macros& macros, Editor& editor)
      : declaration_(declaration), macros_(macros), editor_(editor) {}

  /// The declaration as a typedef, with no initializers. Declarators take the names `aliases`.
  std::string as_typedef(llvm::ArrayRef<std::string> aliases, bool is_const);

  /// What follows a declarator, less any `=`.
  std::string initializer(const Declarator& declarator,
                          std::vector<Substitution> substitutions = {});

  /// The attributes that belong on a declarator's storage, with a space after each.
  std::string attributes(const Declarator& declarator);

  /// A declaration of the same name, with the same attributes and specifiers, but another type.
  /// It has no initializer and no semicolon.
  std::string redeclared_as(const std::string& type, const Declarator& declarator);

  /// The line on which a declarator's tail starts.
  static unsigned line_of(const Declarator& declarator) { return declarator.tail.begin.line; }

 private:
  std::string substitute(const Span& span, std::vector<Substitution> substitutions);
  std::string words(llvm::ArrayRef<Span> spans);

  const Declaration& declaration_;
  const Macros& macros_;
  Editor& editor_;
};

}  // namespace cuctor

// nvcc's front end writes some braces twice when it hands host code to the host compiler. Those
// that call an initializer-list constructor then make a list of one element.
#pragma once

#include "analysis/rules/expression_use.h"

namespace cuctor {

struct DoubledBraces {
  const clang::CXXConstructExpr* construction;
  unsigned elements;
  /// They follow a type, or a member in a constructor, and so can be put in parentheses.
  bool are_arguments;
};

/// Absent if that would not change the meaning of the construction at the end of `ancestry`. It
/// affects empty braces anywhere, and others in member initializers and after `new`.
std::optional<DoubledBraces> find_doubled_braces(Ancestry ancestry, bool is_member_initializer,
                                                 const Unit& unit);

/// Of a construction from an initializer list.
clang::SourceRange braces_of(const clang::CXXConstructExpr& construction);

}  // namespace cuctor

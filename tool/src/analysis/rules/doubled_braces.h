// nvcc's front end writes some braces twice when it hands host code to the host compiler. Those that
// call an initializer-list constructor then make a list of one element.
#pragma once

#include "analysis/rules/expression_use.h"

namespace cuctor {

/// Whether that would change the meaning of the construction at the end of `ancestry`. It affects
/// empty braces anywhere, and others in a constructor's member initializers and after `new`.
bool has_doubled_braces(Ancestry ancestry, bool is_member_initializer, const Unit& unit);

/// How many elements the list of such a construction has.
unsigned listed_elements(const clang::CXXConstructExpr& construction);

}  // namespace cuctor

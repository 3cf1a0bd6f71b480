// Device code cannot refer to the host's variables, but nvcc replaces some uses of constants with
// their values.
#pragma once

#include "analysis/rules/expression_use.h"

namespace cuctor {

/// Whether it does so where `ancestry` ends in the name of `constant`, which has that `value`.
bool is_folded(const clang::VarDecl& constant, const clang::APValue& value, Ancestry ancestry,
               const Unit& unit);

}  // namespace cuctor

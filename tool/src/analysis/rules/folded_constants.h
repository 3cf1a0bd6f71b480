// Device code cannot refer to the host's variables, but nvcc replaces some uses of constants with
// their values.
#pragma once

#include "analysis/rules/expression_use.h"

namespace cuctor {

/// Whether it is a template's, and gets its initializer only after the compiler has checked its
/// uses.
bool is_instantiated_late(const clang::VarDecl& variable, const Unit& unit);

/// Whether device code may use the host's `variable`, whose name `ancestry` ends in, in this way.
bool is_put_in_place(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit);

/// Whether the compiler has seen its initializer when it comes to that name.
bool has_value_by_then(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit);

}  // namespace cuctor

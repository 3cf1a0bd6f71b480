// Values that are known at compile time.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "analysis/source/clang.h"

namespace cuctor {

/// What a variable is initialized to, or null if Clang cannot compute that.
const clang::APValue* constant_value(const clang::VarDecl& variable);

/// Whether it calls a function that Clang evaluates here, but that is not `constexpr` on a GPU.
bool calls_folded_library_function(const clang::Stmt* statement);

/// Whether every scalar in a value, at any depth, passes a test.
bool all_scalars(const clang::APValue& value,
                 llvm::function_ref<bool(const clang::APValue&)> passes);

/// Whether a variable, and all that it points to, has one value at all times: even if no global's
/// constructor has run, and whoever calls its function first.
bool is_fixed(const clang::VarDecl& variable);

}  // namespace cuctor

// What matters about an object that is declared inside a function.
#pragma once

#include <optional>

#include "analysis/objects/object_index.h"
#include "model/object.h"

namespace cuctor {

LocalScope local_scope_of(const ObjectIndex::Variable& variable, const Unit& unit);

/// The namespace-scope declaration before which `variable` could be declared with the same meaning.
/// Null if its type or initializer needs anything from within that declaration.
const clang::Decl* independent_of(const clang::VarDecl& variable, const Unit& unit);

/// Whether a type is one of the toolkit's that are set up by a call, and never by a constructor,
/// when they are in shared memory: `cuda::barrier` and its kin.
bool is_set_up_by_hand(clang::QualType type, const Unit& unit);

}  // namespace cuctor

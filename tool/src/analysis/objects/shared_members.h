// nvcc skips the constructor of a `__shared__` object. Most kernels expect that, and set it
// themselves.
#pragma once

#include <optional>

#include "analysis/objects/object_index.h"

namespace cuctor {

/// A member of `variable` that its constructor sets, and that its kernel reads and never sets.
std::optional<Reason> find_unset_member(const clang::VarDecl& variable, CallGraph& graph);

}  // namespace cuctor

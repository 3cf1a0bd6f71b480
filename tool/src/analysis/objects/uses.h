#pragma once

#include <vector>

#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// The uses of `objects` that would need an edit, or could not be kept, if they were rewritten.
std::vector<Use> find_uses(llvm::ArrayRef<Object> objects, const ObjectIndex& index,
                           const Unit& unit);

}  // namespace cuctor

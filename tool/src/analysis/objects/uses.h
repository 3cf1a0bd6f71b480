#pragma once

#include <vector>

#include "analysis/effects/call_graph.h"
#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// The uses of `objects` that would need an edit, a warning or a refusal if they were rewritten.
/// `reach` must have followed their initializers already.
std::vector<Use> find_uses(llvm::ArrayRef<Object> objects, const Census& census, const Unit& unit,
                           Reach& reach, bool is_host_pass, bool passes_can_differ);

}  // namespace cuctor

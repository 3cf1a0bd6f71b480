// Decides which of Clang's errors stop the tool. nvcc is the judge of all the others.
#pragma once

#include <vector>

#include "analysis/effects/call_graph.h"
#include "analysis/layout/type_layout.h"
#include "analysis/objects/object_index.h"

namespace cuctor {

/// The errors that could hide a device object, or change what is known of one. `graph` must have
/// followed the objects' initializers already.
std::vector<Diagnostic> relevant_errors(const ObjectIndex& index, const Unit& unit,
                                        const CallGraph& graph);

}  // namespace cuctor

// Where host code uses a device object.
#pragma once

#include "analysis/objects/object_index.h"

namespace cuctor {

/// `graph` must have followed the objects' initializers already.
std::vector<Use> find_host_accesses(const ObjectIndex& index, CallGraph& graph);

}  // namespace cuctor

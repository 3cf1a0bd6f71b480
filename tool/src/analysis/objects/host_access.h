// What host code does with the device objects, and at which uses of their names.
#pragma once

#include "analysis/flow/program_flow.h"
#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Fills in each object's `host`, and adds the uses that the runtime may have to be told of.
/// `rest` is null if host code names no object but as a symbol.
void find_host_access(const ObjectIndex& index, const ProgramFlow::Rest* rest, const Unit& unit,
                      View& view);

}  // namespace cuctor

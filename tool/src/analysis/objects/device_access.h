// What kernels do with the device objects.
#pragma once

#include "analysis/flow/program_flow.h"
#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Fills in each object's `device`, and the view's kernels and the members that they read. If Clang
/// could not read all device code, these keep their worst case.
void find_device_access(const ObjectIndex& index, const ProgramFlow::Rest& rest, PointerFlow& flows,
                        View& view);

}  // namespace cuctor

// What one pass sees: its objects, where they are declared, and how they are used.
#pragma once

#include <llvm/Support/Error.h>

#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Fails if Clang has reported an error that could hide a device object.
llvm::Error collect_findings(const ObjectIndex& whole_index, const Unit& unit, bool is_host_pass,
                             View& view);

}  // namespace cuctor

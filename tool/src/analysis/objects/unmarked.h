// Globals with no memory space that device code names.
#pragma once

#include "analysis/source/unit.h"
#include "model/findings.h"

namespace cuctor {

/// Completes the description of such an object, and adds the uses that are to name its copy.
void describe_unmarked(const clang::VarDecl& variable, const Unit& unit, Object& object,
                       std::vector<Use>& uses);

}  // namespace cuctor

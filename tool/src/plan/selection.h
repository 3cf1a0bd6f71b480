// Which objects are rewritten: those that the compiler gets wrong, and all that depend on them.
#pragma once

#include <vector>

#include "plan/candidates.h"

namespace cuctor {

/// Gives each of those a strategy. Returns the refusals and warnings.
std::vector<Diagnostic> select_objects(Candidates& candidates, const PlanOptions& options);

}  // namespace cuctor

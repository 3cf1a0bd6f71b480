// Objects that may be constructed by the function that declares them.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// Each gives the candidate a strategy, and returns a warning if any; or returns the refusal.
std::optional<Diagnostic> choose_for_static(Candidate& candidate, Candidates& candidates,
                                            const PlanOptions& options);
std::optional<Diagnostic> choose_for_shared(Candidate& candidate);

}  // namespace cuctor

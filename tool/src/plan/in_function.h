// Objects that may be constructed by the function that declares them.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// Each gives the candidate a strategy, and returns a warning if any; or returns the refusal.
std::optional<Diagnostic> choose_for_static(Candidate& candidate, Candidates& candidates,
                                            const PlanOptions& options);
std::optional<Diagnostic> choose_for_shared(Candidate& candidate);

/// A function for both sides has a static on each. Where both write theirs, as a cache's, each may
/// be right; where one only reads, it waits for a value that never comes.
std::optional<Diagnostic> check_both_sides(const Candidate& candidate);

}  // namespace cuctor

// Plans for the ordinary C++ in device code: unmarked globals, and calls of the C++ library.
#pragma once

#include "plan/candidates.h"

namespace cuctor {

/// Decides to upload the host's value, or returns the refusal.
std::optional<Diagnostic> choose_for_unmarked(Candidate& candidate, const Candidates& candidates,
                                              const PlanOptions& options);

/// Once all else is decided: bakes the copies of constants, and fills what is left of the constant
/// bank with the copies that no kernel writes.
void place_copies(Candidates& candidates, const PlanOptions& options);

/// Also adds the refusals to the plan's messages.
void add_library_calls(const Findings& findings, const PlanOptions& options, Plan& plan);

}  // namespace cuctor

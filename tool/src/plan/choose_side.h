// Which side constructs an object, given what has been decided for the objects before it.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// Gives the candidate the strategy `upload` or `device`, or returns why it can have neither.
std::optional<Diagnostic> choose_side(Candidate& candidate, Candidates& candidates,
                                      const PlanOptions& options);

/// Why the bytes of the object that the host has built, and what they lead to, would not serve.
std::optional<Reason> against_upload(const Candidate& candidate, const Candidates& candidates);

}  // namespace cuctor

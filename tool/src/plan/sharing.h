// What the runtime must do so that the host and the kernels see one value of an object.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// For a candidate that has its strategy.
Sharing sharing_of(const Candidate& candidate, const Candidates& candidates,
                   const PlanOptions& options);

/// Whether the runtime must be told of a use that host code makes of the object.
bool is_announced(const Use& use, const Decision& decision);

/// Why host code cannot use the object as it does.
std::optional<Diagnostic> check_host_access(const Candidate& candidate);

}  // namespace cuctor

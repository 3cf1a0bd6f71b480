// Which objects can have their value at build time.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

class Sides;

/// Why the object cannot be baked, whatever becomes of the objects around it.
std::optional<Note> against_baking(const Candidate& candidate, const PlanOptions& options);

/// Turns every upload that can be baked into that, and says of the others why not.
void bake_uploads(Candidates& candidates, const Sides& sides, const PlanOptions& options);

}  // namespace cuctor

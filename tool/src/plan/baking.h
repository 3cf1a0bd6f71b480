// Which objects can have their value at build time.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// Why the object cannot be baked, whatever becomes of the objects around it.
std::optional<Reason> against_baking(const Object& object, const PlanOptions& options);

/// Turns every upload that can be baked into that, and says of the others why not.
void bake_uploads(Candidates& candidates, const PlanOptions& options);

}  // namespace cuctor

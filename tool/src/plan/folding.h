// Which baked objects the compiler may treat as literals.
#pragma once

#include "plan/candidates.h"

namespace cuctor {

/// Folds each baked object that nothing can change, and says of the others why not. A copy to the
/// symbol of a folded object would succeed, and kernels would ignore it.
void fold_constants(Candidates& candidates, const PlanOptions& options);

}  // namespace cuctor

// What generated code says about the file's classes, functions and kernels.
#pragma once

#include "plan/candidates.h"

namespace cuctor {

/// Adds the classes, functions and kernels that the plan's objects need, and the kernels that must
/// check for their objects.
void add_device_tables(const Findings& findings, const Candidates& candidates,
                       const PlanOptions& options, Plan& plan);

}  // namespace cuctor

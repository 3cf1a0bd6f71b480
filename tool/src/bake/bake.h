#pragma once

#include "bake/probe.h"
#include "plan/plan.h"

namespace cuctor {

/// Makes a plan, and evaluates the objects that it bakes. One whose evaluation goes wrong is
/// uploaded instead, with a warning; with no host code to upload from, it is refused.
llvm::Expected<Plan> plan_and_bake(const Findings& findings, PlanOptions options,
                                   const Toolchain& toolchain, const ProbeSetup& setup);

}  // namespace cuctor

// What an output can hold under --no-runtime and --device-only.
#pragma once

#include <optional>

#include "plan/plan.h"

namespace cuctor {

/// The refusal of an object that needs more than the options leave.
std::optional<Diagnostic> check_without_runtime(const Decision& decision,
                                                const PlanOptions& options);

}  // namespace cuctor

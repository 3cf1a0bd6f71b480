#pragma once

#include <llvm/Support/Error.h>

#include "driver/installation.h"
#include "driver/options.h"

namespace cuctor {

/// `cuctor nvcc ...`. Returns the exit status.
///
/// The compiler gets the user's own sources first, so one that needs nothing costs nothing and
/// cannot be harmed. Only if that fails are the sources analyzed, and the command run on their
/// rewrites. The cache remembers such a failure, so that later runs start with the analysis.
llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation);

}  // namespace cuctor

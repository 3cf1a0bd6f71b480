#pragma once

#include <llvm/Support/Error.h>

#include "driver/installation.h"
#include "driver/options.h"

namespace cuctor {

/// `cuctor nvcc ...`. Returns the exit status.
///
/// Each source that may hold a device variable is analyzed before the command runs, and any other
/// once the compiler has refused it, so none of the command's outputs ever comes from a source that
/// needed rewriting. As a rule the compiler runs once.
llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation);

}  // namespace cuctor

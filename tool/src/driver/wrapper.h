#pragma once

#include <llvm/Support/Error.h>

#include "driver/installation.h"
#include "driver/options.h"

namespace cuctor {

/// `cuctor nvcc ...`. Returns the exit status.
///
/// Each source that may hold a device variable is analyzed before the command runs, so none of the
/// command's outputs ever comes from a source that needed rewriting. The compiler has the last word
/// on which sources it accepts, and those change only where it would get them wrong.
llvm::Expected<int> run_wrapper(const Options& options, const Installation& installation);

}  // namespace cuctor

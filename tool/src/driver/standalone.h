#pragma once

#include <llvm/Support/Error.h>

#include "driver/installation.h"
#include "driver/options.h"

namespace cuctor {

/// `cuctor FILE|FOLDER...`. Returns the exit status. If any file fails, none is written.
llvm::Expected<int> run_standalone(const Options& options, const Installation& installation);

}  // namespace cuctor

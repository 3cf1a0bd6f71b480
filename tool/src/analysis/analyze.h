// The analysis: from a source and nvcc's flags to findings. No Clang type crosses this header.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "analysis/frontend/setup.h"
#include "model/findings.h"

namespace cuctor {

/// Parses `path` as each of the compiler's passes sees it.
/// Fails if Clang reports an error that could hide a device object.
llvm::Expected<Findings> analyze(const std::string& path, const AnalysisSetup& setup);

}  // namespace cuctor

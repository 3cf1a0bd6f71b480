// Has Clang parse a file the way nvcc reads it.
//
// Both of nvcc's passes run the host's preprocessor over the toolkit's own headers, so the same is
// done here, without Clang's CUDA wrappers. Execution and memory spaces become annotations, which
// keeps Clang's own rules about them, which are not nvcc's, out of the way.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "analysis/analyze.h"
#include "analysis/unit.h"

namespace cuctor {

/// Calls `inspect` while the AST lives. Fails on a fatal error, after which there is no useful AST.
llvm::Error parse(const std::string& path, const Arguments& flags, const AnalysisSetup& setup,
                  Sources& sources, llvm::function_ref<void(Unit&)> inspect);

}  // namespace cuctor

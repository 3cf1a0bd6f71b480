// Parses one pass over a file, and does no more of a compiler's work than the analysis can notice.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "analysis/analyze.h"
#include "analysis/census.h"
#include "cache/cache.h"

namespace cuctor {

using Inspection = llvm::function_ref<void(const Unit&, const Census&)>;

/// Calls `inspect` while the AST lives. Fails on a fatal error, after which there is no useful AST.
llvm::Error parse(const std::string& path, const Arguments& flags, const AnalysisSetup& setup,
                  const Cache& cache, Sources& sources, Inspection inspect);

}  // namespace cuctor

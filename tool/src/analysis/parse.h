// Parses one pass over a file, and does no more of a compiler's work than the analysis can notice.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "analysis/frontend/reader.h"
#include "analysis/objects/object_index.h"
#include "cache/cache.h"

namespace cuctor {

using Inspection = llvm::function_ref<llvm::Error(const Unit&, const ObjectIndex&)>;

/// Calls `inspect` while the AST lives. Fails if that does, or on a fatal error.
llvm::Error parse(const std::string& path, const Reading& reading, const Cache& cache,
                  Inspection inspect);

}  // namespace cuctor

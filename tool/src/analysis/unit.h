#pragma once

#include "analysis/clang.h"
#include "analysis/errors.h"
#include "analysis/source_map.h"
#include "analysis/tokens.h"
#include "nvcc/passes.h"
#include "nvcc/refusals.h"

namespace clang {
class Sema;
}

namespace cuctor {

/// A translation unit as one pass parsed it.
struct Unit {
  clang::ASTContext& ast;
  clang::Sema& sema;
  SourceMap& map;
  Tokens& tokens;
  const Errors& errors;
  const Passes& passes;
  const Refusals& refusals;
};

}  // namespace cuctor

#pragma once

#include "analysis/source/clang.h"
#include "analysis/source/clang_errors.h"
#include "analysis/source/source_map.h"
#include "analysis/source/tokens.h"
#include "toolchain/passes.h"
#include "toolchain/refusals.h"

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
  const ClangErrors& errors;
  const Passes& passes;
  const Refusals& refusals;
};

}  // namespace cuctor

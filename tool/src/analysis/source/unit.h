#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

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

/// The globals with no memory space that device code names, with the expressions by which it does,
/// and whether the compiler may evaluate each. One that only a pointer leads to has none.
using UnmarkedGlobals =
    llvm::MapVector<const clang::VarDecl*, llvm::SmallMapVector<const clang::Expr*, bool, 2>>;

/// A translation unit as one pass parsed it.
struct Unit {
  clang::ASTContext& ast;
  clang::Sema& sema;
  SourceMap& map;
  Tokens& tokens;
  const ClangErrors& errors;
  const Passes& passes;
  const Refusals& refusals;
  /// By their canonical declarations. Empty until the device's code has been walked.
  UnmarkedGlobals unmarked;
  /// See `DeviceReach`.
  llvm::DenseSet<const clang::VarDecl*> beyond_host_lambdas;
  /// Whether the pointers in those may lead to one that has a copy too.
  bool has_pointer_targets = false;
  /// The host functions that get a device version, likewise.
  llvm::DenseSet<const clang::Decl*> on_device_too;
};

}  // namespace cuctor

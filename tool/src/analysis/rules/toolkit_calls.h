// Thrust and CUB make and destroy the user's objects in kernels of their own.
#pragma once

#include <vector>

#include "analysis/source/unit.h"

namespace cuctor {

/// The constructors and destructors that a call of `callee` may run in such a kernel, without the
/// trivial ones. It passes over the classes in `seen`, and adds the others.
std::vector<const clang::FunctionDecl*> lifetime_members_for(
    const clang::FunctionDecl& callee, llvm::DenseSet<const clang::CXXRecordDecl*>& seen,
    const Unit& unit);

}  // namespace cuctor

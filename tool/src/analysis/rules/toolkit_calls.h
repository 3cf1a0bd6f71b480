// Thrust and CUB make and destroy the user's objects in kernels of their own.
#pragma once

#include <vector>

#include "analysis/source/unit.h"

namespace cuctor {

/// The constructors and destructors that a call of `callee` may run in such a kernel, without the
/// trivial ones.
std::vector<const clang::FunctionDecl*> lifetime_members_for(const clang::FunctionDecl& callee,
                                                             const Unit& unit);

}  // namespace cuctor

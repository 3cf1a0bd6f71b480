// Which of the host's lambdas may reach a kernel, for a compiler that needs no mark on them.
#pragma once

#include <clang/AST/DeclCXX.h>

namespace cuctor {

/// Whether `function` may hand the lambda to a kernel, or return it.
bool may_launch(const clang::FunctionDecl& function, const clang::CXXRecordDecl& closure);

}  // namespace cuctor

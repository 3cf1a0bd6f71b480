// Clang evaluates the initializer of each global where it is declared, and that of an array of
// classes once for each element. A million take seconds, and hundreds of megabytes.
#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

#include "analysis/source/clang.h"

namespace cuctor {

/// Whether a type has so many objects of classes in it that evaluating each would be felt.
bool is_large(clang::QualType type, const clang::ASTContext& ast);

/// Gives globals with large arrays their values from one evaluation of each expression. It must
/// be told of the end of each top-level declaration.
std::unique_ptr<clang::ASTConsumer> make_large_array_consumer();

}  // namespace cuctor

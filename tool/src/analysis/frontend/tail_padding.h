// In C++20 a class that declares any constructor is no aggregate. g++ and nvcc then let a derived
// class use its tail padding, while Clang does so only if the constructor is not defaulted.
#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace cuctor {

/// Makes Clang lay such classes out as g++ does.
std::unique_ptr<clang::ASTConsumer> make_gcc_layout_consumer();

}  // namespace cuctor

// The edges of the call graph: the code that a step may run, written out or not.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

/// Whether the end of `ancestry` is part of a constant expression, and so never runs.
bool is_evaluated_by_compiler(Ancestry ancestry);

void note_calls(const Step& step);

void note_destruction(clang::QualType type, clang::SourceLocation location, const Unit& unit,
                      FunctionEffects& effects);

/// If `function` converts a lambda to a pointer, the function that this leads to. Else null.
const clang::FunctionDecl* converted_lambda(const clang::FunctionDecl& function);

/// Null unless the deletion may run the destructor of a derived class.
const clang::CXXDestructorDecl* virtual_destructor_of(const clang::CXXDeleteExpr& deletion);

}  // namespace cuctor

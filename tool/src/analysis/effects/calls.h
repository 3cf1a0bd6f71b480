// The edges of the call graph: the code that a step may run, written out or not.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_calls(const Step& step);

void note_destruction(clang::QualType type, clang::SourceLocation location, const Unit& unit,
                      FunctionEffects& effects);

}  // namespace cuctor

// Which data members a step reads or sets, of whatever object.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_members(const Step& step);

void note_initialization(const clang::CXXCtorInitializer& initializer, FunctionEffects& effects);

}  // namespace cuctor

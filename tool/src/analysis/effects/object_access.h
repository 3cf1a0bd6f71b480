// The device objects that a step names, and the memory that it reaches without naming it.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_object_access(const Step& step);

}  // namespace cuctor

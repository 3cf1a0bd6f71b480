// What a step makes that is hard to carry from the host to the device.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_created_values(const Step& step);

}  // namespace cuctor

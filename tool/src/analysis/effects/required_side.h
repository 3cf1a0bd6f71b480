// What ties a step to the host or to the device, other than the functions that it calls.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_required_side(const Step& step);

}  // namespace cuctor

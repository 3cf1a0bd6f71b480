// A hash of what code means, by which the host and device passes are compared.
#pragma once

#include "analysis/effects/function_effects.h"

namespace cuctor {

void note_fingerprint(const Step& step);

}  // namespace cuctor

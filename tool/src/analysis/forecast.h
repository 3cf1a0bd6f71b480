// A guess, in a millisecond or so, at what the host pass finds out only after the toolkit's
// headers. It decides when a device pass starts, and never whether its view is used.
#pragma once

#include <string>

#include "nvcc/passes.h"

namespace cuctor {

/// Whether the file, or one of the first headers that it seems to include from beside it or through
/// the user's flags, mentions the architecture. Conditions and macros are ignored.
bool may_meet_architecture(const std::string& path, const Passes& passes);

}  // namespace cuctor

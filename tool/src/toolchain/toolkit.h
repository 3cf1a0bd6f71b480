// Tells the CUDA toolkit's headers from all others.
#pragma once

#include "toolchain/passes.h"

namespace cuctor {

/// Fills `toolkit_paths`, given the toolkit's directories and the default ones.
void add_toolkit_paths(Passes& passes);

}  // namespace cuctor

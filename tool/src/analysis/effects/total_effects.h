// Adds up what the functions that some code reaches do.
#pragma once

#include "analysis/effects/call_graph.h"

namespace cuctor {

/// All but what is done to objects through pointers, which `ProgramFlow` adds.
Effects total_effects(llvm::ArrayRef<Reached> code, const Unit& unit);

}  // namespace cuctor

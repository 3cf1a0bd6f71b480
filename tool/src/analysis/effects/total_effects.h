// Adds up what the functions that some code reaches do.
#pragma once

#include "analysis/effects/call_graph.h"

namespace cuctor {

/// `holds_pointers` says whether the result can keep memory that the code allocates.
Effects total_effects(llvm::ArrayRef<Reached> code, const Unit& unit, bool holds_pointers = true);

}  // namespace cuctor

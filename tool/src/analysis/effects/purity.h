// Proves that an initializer may be run at build time.
#pragma once

#include "analysis/effects/call_graph.h"

namespace cuctor {

void note_impurity(const Step& step);

/// Where the code may do, or depend on, anything but computing its value from constants and other
/// device objects. Absent if it cannot. Code that is out of sight counts as impure.
std::optional<Reason> find_impurity(llvm::ArrayRef<Reached> code, const Unit& unit);

}  // namespace cuctor

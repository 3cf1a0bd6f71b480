// Proves that an initializer may be run at build time.
#pragma once

#include <optional>

#include "analysis/effects/call_graph.h"

namespace cuctor {

/// Where the code may do, or depend on, anything but computing its value from constants and other
/// device objects. Absent if it cannot. Code that is out of sight counts as impure.
std::optional<Note> find_impurity(const Summary& root, const Unit& unit, Reach& reach);

}  // namespace cuctor

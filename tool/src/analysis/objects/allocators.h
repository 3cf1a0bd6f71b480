// The program's own definitions of the global `operator new` and `operator delete`.
#pragma once

#include "analysis/source/unit.h"
#include "model/findings.h"

namespace cuctor {

/// Those of this file whose bodies can be edited.
std::vector<Allocator> find_allocators(const Unit& unit);

}  // namespace cuctor

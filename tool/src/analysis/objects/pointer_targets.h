// The classes and functions that vtable pointers and function pointers in objects may stand for.
#pragma once

#include "analysis/layout/type_layout.h"
#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Adds to the view's code those that generated code can give a device address.
void find_pointer_targets(const ObjectIndex& index, const Unit& unit, Layouts& layouts, View& view);

}  // namespace cuctor

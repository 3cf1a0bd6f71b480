// Instantiating every template that a file uses can take as long as parsing it, and the analysis
// mostly looks only at those that construct or destroy a device object.
#pragma once

#include "analysis/objects/object_index.h"

namespace cuctor {

/// The index without the statics by which libraries name integer constants in their functions.
/// Those need no construction, and to list them would take every instance of their templates.
ObjectIndex index_objects(const Unit& unit);

/// The index of a finished unit, which also gets its unmarked globals.
ObjectIndex index_all_code(Unit& unit);

/// Instantiates all that the objects' initializers and destructors can reach. `index` is of a unit
/// that has not been finished. Returns false if other instances could matter too, in which case the
/// unit must be finished and its index taken again.
bool instantiate_on_demand(const ObjectIndex& index, const Unit& unit);

}  // namespace cuctor

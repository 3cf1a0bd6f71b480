// Instantiating every template that a file uses can take as long as parsing it, and the analysis
// mostly looks only at those that construct or destroy a device object.
#pragma once

#include "analysis/objects/object_index.h"

namespace cuctor {

/// The census without the statics by which libraries name integer constants in their functions.
/// Those need no construction, and to list them would take every instance of their templates.
Census take_census_of_objects(const Unit& unit);

/// Instantiates all that the objects' initializers and destructors can reach. `census` is of a unit
/// that has not been finished. Returns false if other instances could matter too, in which case the
/// unit must be finished and its census taken again.
bool instantiate_on_demand(const Census& census, const Unit& unit);

}  // namespace cuctor

// The table that tells the runtime where a type's pointers are. See <cuctor/detail/fields.h>.
#pragma once

#include <string>

#include "model/layout.h"

namespace cuctor {

/// The definition of an array called `name`.
std::string field_table(const std::string& name, const Layout& type);

}  // namespace cuctor

// The table that tells the runtime what is where in a type. See <cuctor/detail/fields.h>.
#pragma once

#include <string>

#include "model/layout.h"

namespace cuctor {

/// The definition of an array called `name`. The check for hidden addresses must not see the
/// pointers that are marked as the host's, so with `is_checked` those get no rows.
std::string field_table(const std::string& name, const Part& whole, bool is_checked = false);

/// Whether a pointer to the type can take its target along.
bool is_copyable_target(const Layout& type);

}  // namespace cuctor

// Clang lets no later declaration give a function a device version. It must read the library's own
// declarations as marked for both sides.
#pragma once

#include "analysis/source/unit.h"
#include "model/library_calls.h"

namespace cuctor {

/// Adds each declaration of a function, or of the template that it comes from.
void add_marks(const clang::FunctionDecl& function, const Unit& unit, LibraryCalls& library);

}  // namespace cuctor

// Globals with no memory space that device code names, or reaches from one that it names.
#pragma once

#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Adds to `unit.unmarked` the globals to which their pointers may lead. Returns whether it did.
bool add_pointer_targets(const ObjectIndex& index, Unit& unit);

/// Adds the edits that leave a gap after each, so that a pointer to the start of one is not taken
/// for the end of another.
void space_unmarked(const Unit& unit, std::vector<Use>& uses);

/// Completes the description of such an object, and adds the uses that are to name its copy.
void describe_unmarked(const clang::VarDecl& variable, const Unit& unit, Object& object,
                       std::vector<Use>& uses);

}  // namespace cuctor

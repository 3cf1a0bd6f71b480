#pragma once

#include <optional>

#include "analysis/flow/program_flow.h"
#include "analysis/layout/type_layout.h"
#include "analysis/objects/object_index.h"
#include "model/findings.h"

namespace cuctor {

/// Adds the object that `entry` stands for. A template has none, and nor have all but one of an
/// object's declarations: its definition if there is one. Objects must come in their order.
void describe_object(const ObjectIndex::Variable& entry, ProgramFlow& program, Layouts& layouts,
                     View& view);

/// The same for one of `Unit::unmarked`.
void describe_unmarked_object(const clang::VarDecl& canonical, ProgramFlow& program,
                              Layouts& layouts, View& view);

}  // namespace cuctor

#pragma once

#include <optional>

#include "analysis/effects/call_graph.h"
#include "analysis/layout/type_layout.h"
#include "analysis/objects/object_index.h"
#include "model/object.h"

namespace cuctor {

/// Describes the object that `entry` stands for. Absent for a template, and for all but one of
/// an object's declarations: its definition if there is one.
std::optional<Object> describe_object(const ObjectIndex::Variable& entry, const Unit& unit,
                                      CallGraph& graph, Layouts& layouts);

}  // namespace cuctor

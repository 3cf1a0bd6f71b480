// Divides an initializer that the device must run, but not all of which it can.
#pragma once

#include "analysis/effects/call_graph.h"
#include "analysis/layout/type_layout.h"

namespace cuctor {

/// Finds the largest parts of `initializer` that the host can evaluate and pass in as values.
Split split_initializer(const clang::Expr& initializer, const Unit& unit, CallGraph& graph,
                        Layouts& layouts);

}  // namespace cuctor

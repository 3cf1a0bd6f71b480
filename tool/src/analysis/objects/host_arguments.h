// Divides an initializer that the device must run, but not all of which it can.
#pragma once

#include "analysis/flow/program_flow.h"
#include "analysis/layout/type_layout.h"

namespace cuctor {

/// Finds the largest parts of `initializer` that the host can evaluate and pass in as values.
Split split_initializer(const clang::Expr& initializer, ProgramFlow& program, Layouts& layouts);

}  // namespace cuctor

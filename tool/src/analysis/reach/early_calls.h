// nvcc checks a call of a `constexpr` function as it parses it, and any other at the end of the
// file. So one of those must be declared again before the code that calls it.
#pragma once

#include "analysis/reach/device_reach.h"
#include "analysis/reach/device_steps.h"

namespace cuctor {

using FunctionTest = llvm::function_ref<bool(const clang::FunctionDecl&)>;

/// Adds what must precede the calls in `caller`, of the functions that get a device version.
/// Returns whether anything must.
bool declare_early(const clang::FunctionDecl& caller, FunctionTest gets_device_version,
                   DeviceStepCache& cache, const Unit& unit, DeviceReach& reach);

}  // namespace cuctor

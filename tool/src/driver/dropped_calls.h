// In a system header, nvcc leaves a call of a host function out of device code and says nothing.
// The analysis lists what Clang sees called, so this looks at what nvcc makes of the output.
#pragma once

#include "driver/installation.h"
#include "generate/generate.h"
#include "toolchain/toolchain.h"

namespace cuctor {

llvm::Error check_dropped_calls(const Sources& sources, const Plan& plan, const Passes& passes,
                                const Toolchain& toolchain, const Installation& installation);

}  // namespace cuctor

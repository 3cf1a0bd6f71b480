#pragma once

#include <string>

#include "toolchain/passes.h"

namespace cuctor {

/// Whether `source`, or a header that it may include, may declare a device variable, or keeps the
/// compiler from telling of a host variable in device code. It takes milliseconds, as it only skims
/// the text, and says yes where it cannot tell.
bool may_hold_device_variable(const std::string& source, const Passes& passes);

}  // namespace cuctor

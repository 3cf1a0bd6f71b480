#pragma once

#include <string>

#include "toolchain/passes.h"

namespace cuctor {

/// Whether `source`, or a header that it may include, may declare a device variable. It takes
/// milliseconds, as it only skims the text, and says yes where it cannot tell.
bool may_hold_device_variable(const std::string& source, const Passes& passes);

}  // namespace cuctor

// What a class's vtables hold. Device code lays them out as the host does, by the Itanium ABI.
#pragma once

#include <optional>

#include "analysis/source/unit.h"
#include "model/device_code.h"

namespace cuctor {

/// Absent if generated code could not name the class, or call a function that the device can.
std::optional<DynamicClass> describe_vtables(const clang::CXXRecordDecl& record, const Unit& unit);

}  // namespace cuctor

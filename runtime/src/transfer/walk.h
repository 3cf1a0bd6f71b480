// Finds all that an object owns or points to, by its table, and copies it.
#pragma once

#include <functional>

#include "platform/allocations.h"
#include "transfer/code_lists.h"
#include "transfer/image.h"

namespace cuctor::detail {

struct WalkRules {
  Block root;
  const CodeLists& code;
  Unit unit;
  /// The serials of the allocations that the object's constructor made.
  Range constructed;
  /// Whether an allocation has another way to the device, so that a pointer does not follow it.
  std::function<bool(const HostAllocation&)> is_taken;
};

/// The blocks get no ids. A pointer that cannot be followed is no error yet: it is left outward.
/// The stack needed does not grow with the depth of ownership.
Image walk(const WalkRules& rules);

/// Whether a walk by `table` may have to know what operator new returned.
bool needs_allocations(const Field* table);

}  // namespace cuctor::detail

// Kernels cannot write to constant memory, so a `__constant__` object is constructed and destroyed
// at a staging address, and moved between there and its symbol.
#pragma once

#include <cuctor/detail/object.h>

#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

/// Shifts the object's pointers into itself, for a move of its `bytes` from one address to another.
void move_object(const Description& object, std::vector<Byte>& bytes, Address from, Address to);

/// Throws a Failure if `bytes` hold an address in the object at `staging` anywhere but in a
/// pointer.
void check_movable(const Description& object, std::vector<Byte> bytes, Address staging);

}  // namespace cuctor::detail

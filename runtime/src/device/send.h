// From the host to a context. A first upload, an update and an init kernel's turn are one transfer:
// the blocks that the replica lacks go whole, and of the others, the ranges that have changed.
//
// The host does not wait. A transfer runs after the replica's users, and later users after it. One
// that fails is not counted as sent, and a pointer that cannot be relocated stops it before any
// copy.
#pragma once

#include "device/context.h"

namespace cuctor::detail {

/// Sends what the host has written.
void send_present_value(Replica& replica, const Stream& stream);

/// Gives objects the values that they had at an init kernel's turn.
void send_turns(Context& context, const std::vector<Turn>& turns, const Stream& stream);

/// Sends what the host's memory shows, changed or not, of the offsets `part` in the object. If that
/// is all of it, what it owns goes too. In a capture, the graph gets a copy of those values.
void send_shown_value(Replica& replica, Range part, const Stream& stream, bool is_captured);

}  // namespace cuctor::detail

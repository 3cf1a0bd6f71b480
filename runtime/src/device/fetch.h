// From a context to the host.
#pragma once

#include "device/context.h"

namespace cuctor::detail {

/// Waits for the replica's users, with the process unlocked, and makes the host's object show what
/// they wrote. The host's writes that are still pending win, unless the object is manual. Takes
/// only the offsets `part` of the object, unless that is all of it. The context need not be
/// current.
void fetch(Replica& replica, Range part);

inline void fetch(Replica& replica) { fetch(replica, {0, replica.record.host.size}); }

/// Throws a Failure if a host address that a symbol copy left in a pointer is still there.
void check_strays(Replica& replica);

}  // namespace cuctor::detail

// What this binary's objects need around a launch.
#pragma once

#include "calls/contexts.h"

namespace cuctor::detail {

void before_launch(Registry& registry, Contexts& contexts, Use& use);
void after_launch(Registry& registry, Contexts& contexts, Use& use);

/// Sends what is pending, and makes the stream one of the replica's users. In a capture, only
/// checks that the object is as that capture last saw it.
void bring_up_to_date(Replica& replica, const UsedStream& stream);

/// The same for a use at any later time: sends in the runtime's own stream, and waits for that.
void bring_up_to_date_now(Replica& replica);

/// Throws a Failure if the object has several symbols, which a write on the device would part.
void require_one_symbol(const Registry& registry, const Record& record);

}  // namespace cuctor::detail

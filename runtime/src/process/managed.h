// `__managed__` variables, which host and device use in place.
#pragma once

#include <deque>
#include <functional>

#include "process/record.h"

namespace cuctor::detail {

/// Throws a Failure if the object holds an address that only the host can use.
void check_managed(const Record& record, const Symbols& symbols);

/// Takes the present values of those that the init kernel of `record` may read, and that it has
/// none of. CUDA provides a variable only just before its first use, so till then it is as it was
/// at any turn.
void take_managed_turns(Record& record, const Symbols& symbols);

/// Calls `construct`, which runs the init kernel of `record` and waits, while the variables have
/// the values of its turn. What the kernel writes to them becomes part of the turns of `all`
/// objects. Throws a Failure where that would undo a later write, or disturb another context.
void with_managed_turns(Record& record, std::deque<Record>& all, bool has_other_contexts,
                        const std::function<void()>& construct);

}  // namespace cuctor::detail

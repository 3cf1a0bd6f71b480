// `__managed__` variables, which host and device use in place.
#pragma once

#include <deque>
#include <functional>

#include "process/record.h"

namespace cuctor::detail {

/// Throws a Failure if the object holds an address that only the host can use.
void check_managed(const Record& record, const Symbols& symbols);

/// The present values of those that the init kernel of `record` may read.
std::vector<ManagedTurn> take_managed_turns(const Record& record, const Symbols& symbols);

/// Calls `construct`, which runs the init kernel of `record` and waits, while the variables have
/// the values of its turn. What the kernel writes to them becomes part of the turns of `all`
/// objects. Throws a Failure where that would undo a later write, or disturb another context.
void with_managed_turns(Record& record, std::deque<Record>& all, bool has_other_contexts,
                        const std::function<void()>& construct);

}  // namespace cuctor::detail

// Whether an object can be constructed by the function that declares it.
#pragma once

#include <optional>

#include "plan/candidates.h"

namespace cuctor {

/// Why the first thread to reach a static cannot construct it.
std::optional<Note> against_first_pass(const Candidate& candidate);

/// Why a block cannot construct a `__shared__` object between two barriers.
std::optional<Note> against_per_block(const Candidate& candidate);

}  // namespace cuctor

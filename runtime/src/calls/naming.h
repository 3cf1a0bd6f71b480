// What this binary's objects need when host code names one.
#pragma once

#include "calls/contexts.h"

namespace cuctor::detail {

/// Makes the host's object show the value of the current context, or where that does not have it,
/// of the context that wrote it last. Calls CUDA only if some context may have written it.
void before_naming(Registry& registry, Contexts& contexts, Naming& naming);

/// Fetches what host code may yet name once CUDA has shut down. What fails keeps its earlier value.
void fetch_last_values(Registry& registry, Contexts& contexts);

/// Takes back what was fetched from contexts that have ended, for the objects that the host may use
/// without naming them.
void forget_lost_values(Registry& registry);

}  // namespace cuctor::detail

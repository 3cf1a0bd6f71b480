// What this binary's objects need around a symbol call, cuctor::upload and cuctor::download.
#pragma once

#include "calls/contexts.h"

namespace cuctor::detail {

void before_symbol_call(Registry& registry, Contexts& contexts, Use& use, bool is_own_use);
void after_symbol_call(Registry& registry, Contexts& contexts, Use& use);

}  // namespace cuctor::detail

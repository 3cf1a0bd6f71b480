// What the code of other files can get at, by the pointers in the variables that it can name.
#pragma once

#include "analysis/flow/pointer_flow.h"

namespace cuctor {

/// Whether the compiler takes the region's object as it is. A program that is right without cuctor
/// may then have its address, as a `void*` or a number, for no more than the symbol's handle.
bool is_plain_object(const Region& region, const Unit& unit);

/// Touches, as out of sight, what the host's variables lead to.
void follow_on_other_hosts(PointerFlow& flows, MemoryGraph& memory);

/// Touches, as written and kept, what `objects` lead to.
void follow_in_other_kernels(llvm::ArrayRef<const clang::VarDecl*> objects, PointerFlow& flows,
                             MemoryGraph& memory);

}  // namespace cuctor

// Gives a snapshot's pointers their values for the current context.
#pragma once

#include <driver_types.h>

#include <vector>

#include "transfer/snapshot.h"
#include "transfer/symbols.h"

namespace cuctor::detail {

/// Rewrites the image of snapshot `index`, given where each snapshot's heap is in this context.
/// Throws a Failure, with the pointer's path, if a kernel could not follow one.
void relocate_snapshot(Snapshots& snapshots, std::size_t index, const std::vector<Address>& heaps,
                       const Symbols& symbols);

/// Sets `device` to the address in this context of `host`, which `twin` reaches.
cudaError_t translate(Range twin, Address host, Address& device);

}  // namespace cuctor::detail

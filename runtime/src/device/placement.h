// Where the blocks of an object go in device memory.
#pragma once

#include "device/replica.h"

namespace cuctor::detail {

/// Allocates for the blocks of `image` that have no place yet. Every address in a block keeps the
/// alignment that it has on the host, up to that of a page, and blocks that touch there touch here.
void place(const Task& task, Replica& replica, const std::shared_ptr<const Image>& image);

/// Forgets the places of the blocks that `image` does not have.
void drop_others(Replica& replica, const Image& image);

}  // namespace cuctor::detail

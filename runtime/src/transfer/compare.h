// Which scalars and pointers differ between two values.
#pragma once

#include "transfer/image.h"

namespace cuctor::detail {

/// Adds the address of each field, or whole scalar, that differs between two copies of `block`, up
/// to the offset `size`. Returns whether one of them holds an address.
bool compare(const Block& block, std::size_t size, const Byte* before, const Byte* after,
             Ranges& changes);

/// Adds what a device that has `before`, with `bytes` as its value, lacks of the blocks that
/// `after` has in common with it.
void compare(const Image& before, const Byte* bytes, const Image& after, Ranges& changes);

/// The block of `image` that has the id of `block`, or null.
const Block* find_same(const Image& image, const Block& block);

}  // namespace cuctor::detail

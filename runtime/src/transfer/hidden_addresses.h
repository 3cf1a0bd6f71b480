// Host addresses where no table says that a pointer is. Nothing is relocated on such a guess.
#pragma once

#include <optional>

#include "transfer/block.h"

namespace cuctor::detail {

/// The offset of a word, at any alignment, that overlaps `window` in `bytes`, the value of `block`,
/// and holds a live address that a kernel could not use. Looks at the bytes that have no type, and
/// at scalars if `in_scalars`, or if the block may be of a larger type than its own.
std::optional<std::size_t> find_hidden_address(const Block& block, const Byte* bytes, Range window,
                                               bool in_scalars);

}  // namespace cuctor::detail

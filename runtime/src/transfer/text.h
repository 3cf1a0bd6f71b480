// String literals, which have no owner and no known extent.
#pragma once

#include "transfer/image.h"
#include "transfer/symbols.h"

namespace cuctor::detail {

/// Copies to the heap the strings that loose text pointers have in the read-only segments of loaded
/// binaries, and relocates those pointers. Strings are copied whole, and neighbours stay
/// neighbours, so that a pair of pointers keeps its distance.
void copy_text(Image& image, const Symbols& symbols);

}  // namespace cuctor::detail

// Copies objects, and what their containers own, as their field tables describe them.
#pragma once

#include <vector>

#include "transfer/image.h"

namespace cuctor::detail {

/// Every pointer into the memory that `objects` own leads into the image's heap; all others that
/// are not null are left loose. The stack needed does not grow with the depth of ownership.
///
/// A pointer to the very end of a block is also added to `ends`, because it might as well mean the
/// start of an allocation that is not in this image.
Image deep_copy(const std::vector<const v1::Description*>& objects,
                std::vector<Image::Loose>& ends);

}  // namespace cuctor::detail

// The pass over objects and their containers that makes an image.
#pragma once

#include <vector>

#include "transfer/image.h"

namespace cuctor::detail {

/// Copies the objects and all that they own. It relocates the containers' own pointers; every
/// other pointer is left loose. Blocks go where `plan`, which is in
/// host order, puts them, or one after another if it is empty.
Image walk(const std::vector<const v1::Description*>& objects, const std::vector<Block>& plan = {});

}  // namespace cuctor::detail

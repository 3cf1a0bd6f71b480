#pragma once

#include <cstdint>
#include <vector>

#include "analysis/source/clang.h"

namespace cuctor {

/// A mask over the bytes of a complete type with no virtual base, in which padding is zero.
std::vector<uint8_t> value_bits_of(clang::QualType type, const clang::ASTContext& ast);

}  // namespace cuctor

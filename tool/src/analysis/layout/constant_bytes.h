#pragma once

#include <optional>
#include <string>

#include "analysis/source/clang.h"

namespace cuctor {

/// The bytes of a variable's constant initializer, with zeros for padding. Absent if it holds an
/// address, or anything else but numbers.
std::optional<std::string> constant_bytes(const clang::VarDecl& variable);

}  // namespace cuctor

// Which device objects the compiler takes. nvcc's rule is not quite the documented one; the
// property tests hold it to nvcc's behaviour. Clang's is in clang_rules.h.
#pragma once

#include <optional>

#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

/// Why the compiler refuses a variable's definition, or skips its constructor. Absent if it does
/// neither.
std::optional<Reason> rejection_of(const clang::VarDecl& variable, Memory memory, const Unit& unit);

/// Whether a variable may come out wrong where the compiler takes it. nvcc default-constructs only
/// the first row of an array of arrays.
bool is_miscompiled(const clang::VarDecl& variable, const Unit& unit);

/// Whether destroying an object of this type runs no statement.
bool has_empty_destructor(clang::QualType type, const Unit& unit);

}  // namespace cuctor

// nvcc's rule for which device objects it takes. It is not Clang's, nor quite the documented one;
// the property tests hold it to nvcc's behaviour.
#pragma once

#include <optional>

#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

/// Why nvcc refuses a variable's definition, or skips its constructor. Absent if it does neither.
std::optional<Reason> rejection_of(const clang::VarDecl& variable, Memory memory, const Unit& unit);

/// For a variable that nvcc accepts: whether it leaves part of it at zero. It default-constructs
/// only the first row of an array of arrays.
bool is_miscompiled(const clang::VarDecl& variable, const Unit& unit);

/// Whether destroying an object of this type runs no statement.
bool has_empty_destructor(clang::QualType type, const Unit& unit);

}  // namespace cuctor

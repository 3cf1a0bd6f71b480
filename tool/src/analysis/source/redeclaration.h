#pragma once

#include <optional>

#include "analysis/source/names.h"
#include "model/library_calls.h"

namespace cuctor {

/// Absent if the function cannot be declared again at the end of the file.
std::optional<Redeclaration> redeclare(const clang::FunctionDecl& function, const Unit& unit);

/// For an object at namespace scope.
Redeclaration redeclare(const clang::VarDecl& object);

/// What follows `friend` in a declaration of it, in any class. Absent if there can be none.
std::optional<std::string> redeclare_as_friend(const clang::FunctionDecl& function);

}  // namespace cuctor

// What Clang, as the CUDA compiler, refuses or gets wrong.
#pragma once

#include <optional>

#include "analysis/rules/expression_use.h"
#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

/// Why Clang refuses a variable's definition. Absent if it takes it.
std::optional<Reason::Kind> rejection_by_clang(const clang::VarDecl& variable, Memory memory,
                                               const Unit& unit);

/// Whether Clang gives the device a right copy of the host's constant that `ancestry` names.
bool is_copied_by_clang(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit);

/// Whether it may let device code use the host's variable though there is no such copy.
bool may_escape_clang(const clang::VarDecl& variable, const Unit& unit);

/// Whether it is a lambda with no mark in host code, which Clang lets the device run all the same.
bool is_host_lambda(const clang::FunctionDecl& function, const Unit& unit);

/// Whether it is a static in a function, which Clang would let many threads construct at once.
bool is_constructed_without_lock(const clang::VarDecl& variable, const Unit& unit);

/// Whether the host may evaluate `name`, that of a device constant, and would then miss its value.
/// `user` is null outside a function.
bool misses_constant(const clang::Expr& name, const clang::FunctionDecl* user, const Unit& unit);

/// Whether it is a constant whose value the host code of other files may miss in that way.
bool is_missed_by_other_files(const clang::VarDecl& variable, const Unit& unit);

/// Whether Clang has taken a `__host__` and a `__device__` function for two definitions of one.
/// It does so while their marks are only annotations.
bool has_overloads_by_side(const Unit& unit);

}  // namespace cuctor

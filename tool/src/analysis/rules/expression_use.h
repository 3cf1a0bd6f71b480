// What an expression does with the object that it names, judged by the expressions around it.
#pragma once

#include <optional>

#include "analysis/source/unit.h"
#include "model/declaration.h"

namespace cuctor {

/// An expression's ancestors, outermost first, and then the expression itself.
using Ancestry = llvm::ArrayRef<const clang::Stmt*>;

struct Treatment {
  Access access = Access::address;
  /// For an address: whether it is bound to a reference parameter of a function that will very
  /// likely read it.
  bool is_lent = false;
  /// For an address: whether it is passed on as a pointer or reference to const.
  bool is_const = false;
  /// For an address: whether it likely goes unread, as to a wrapper of the symbol calls.
  bool is_only_named = false;
};

/// How the lvalue at the end of `ancestry` is used, through any member or element of it. Absent if
/// it only names a symbol for the CUDA runtime.
std::optional<Treatment> treatment_of(Ancestry ancestry, const Unit& unit);

/// Whether the address of the lvalue at the end of `ancestry`, or one computed from it, is compared
/// for equality.
bool is_address_compared(Ancestry ancestry);

/// What an lvalue is a part of: `a` for `a.b[1].c`, and `*p` or `p->b` where it leaves through `p`.
const clang::Expr* whole_of(const clang::Expr* lvalue);

/// For an lvalue that `whole_of` returned: the pointer that it is reached through, or null.
const clang::Expr* pointer_behind(const clang::Expr* whole);

}  // namespace cuctor

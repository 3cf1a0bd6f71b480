// What is done with an expression's value, judged by the expressions around it alone.
#pragma once

#include "analysis/source/unit.h"

namespace cuctor {

/// An expression's ancestors, outermost first, and then the expression itself.
using Ancestry = llvm::ArrayRef<const clang::Stmt*>;

/// `ancestry` as far as the last member, element or base that is selected from the lvalue at its
/// end.
Ancestry through_parts(Ancestry ancestry);

/// The outermost lvalue that `part` is a member, an element or a base of, or else itself.
const clang::Expr& whole_of(const clang::Expr& part);

enum class LvalueUse { discarded, loaded, assigned, updated, other };

/// Of that last part. `updated` is a load and a store, as by `+=`.
LvalueUse use_of_lvalue(Ancestry ancestry);

/// Whether `&` is applied to the very lvalue at the end of `ancestry`.
bool is_address_taken(Ancestry ancestry);

/// Whether that last part is handed on only as a reference or a pointer to `const`.
bool is_lent_as_const(Ancestry ancestry);

/// Whether the address of the lvalue at the end of `ancestry` is at once converted to `void*`.
bool becomes_void_pointer(Ancestry ancestry);

/// The call that takes the lvalue at the end of `ancestry`, or its address, and as which argument.
std::pair<const clang::CallExpr*, size_t> call_taking(Ancestry ancestry);

/// Whether the address of the lvalue at the end of `ancestry`, or one computed from it, is compared
/// for equality.
bool is_address_compared(Ancestry ancestry);

/// Whether it is the distance between `this` and an address from elsewhere, as a self-relative
/// pointer keeps. The two may move apart.
bool is_distance_from_this(const clang::BinaryOperator& operation);

/// For a conversion of a pointer to an integer: the result depends on the address modulo this. It
/// is 1 for a comparison or a distance within an object, which are the same wherever the object is,
/// and absent if the whole address may matter.
std::optional<uint64_t> address_modulus(Ancestry ancestry, const Unit& unit);

}  // namespace cuctor

#include "analysis/folding.h"

#include "analysis/constants.h"

namespace cuctor {
namespace {

using clang::Expr;

/// Whether it is a constant that holds no address.
bool has_plain_value(const Expr& expression, const Unit& unit) {
  Expr::EvalResult result;
  return expression.EvaluateAsRValue(result, unit.ast) && !result.HasSideEffects &&
         all_scalars(result.Val, [](const clang::APValue& scalar) { return !scalar.isLValue(); });
}

}  // namespace

bool is_folded(const clang::VarDecl& constant, const clang::APValue& value, Ancestry ancestry,
               const Unit& unit) {
  const clang::QualType type = constant.getType();
  if (type->isArrayType() && !constant.isStaticDataMember()) return false;
  const std::optional<Treatment> treatment = treatment_of(ancestry, unit);
  if (!treatment) return true;
  if (type->isScalarType() && treatment->access == Access::read) {
    return !value.isLValue() ||
           (constant.isConstexpr() && !value.getLValueBase().dyn_cast<const clang::ValueDecl*>());
  }
  for (const clang::Stmt* outer : llvm::reverse(ancestry)) {
    const auto* user = dyn_cast<Expr>(outer);
    if (user == nullptr || user->getType().isNull() || user->isValueDependent()) break;
    const auto* assignment = dyn_cast<clang::CXXOperatorCallExpr>(user);
    if (assignment != nullptr && assignment->getDirectCallee() != nullptr &&
        assignment->getDirectCallee()->isTrivial()) {
      return has_plain_value(*assignment->getArg(1), unit);
    }
    if (!user->isPRValue() || user->hasPlaceholderType() || user->getType()->isPointerType())
      continue;
    // A constructor that is not trivial needs the address even where it could be evaluated.
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(user);
    return (construction == nullptr || construction->getConstructor()->isTrivial()) &&
           has_plain_value(*user, unit);
  }
  return false;
}

}  // namespace cuctor

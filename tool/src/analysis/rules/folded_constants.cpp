#include "analysis/rules/folded_constants.h"

#include "analysis/rules/constant_values.h"

namespace cuctor {
namespace {

using clang::Expr;

/// Whether it is a constant that holds no address.
bool has_plain_value(const Expr& expression, const Unit& unit) {
  Expr::EvalResult result;
  return expression.EvaluateAsRValue(result, unit.ast) && !result.HasSideEffects &&
         all_scalars(result.Val, [](const clang::APValue& scalar) { return !scalar.isLValue(); });
}

/// Of addresses, only null and those of literals are folded, and only from a `constexpr`.
bool is_folded_scalar(const clang::VarDecl& constant, const clang::APValue& scalar) {
  return !scalar.isLValue() ||
         (constant.isConstexpr() && !scalar.getLValueBase().dyn_cast<const clang::ValueDecl*>());
}

/// The name at the end of `ancestry`, together with the members that are selected from it.
const Expr& with_members(Ancestry ancestry) {
  const clang::Stmt* selection = ancestry.consume_back();
  while (!ancestry.empty() && isa<clang::MemberExpr, clang::ParenExpr>(ancestry.back())) {
    selection = ancestry.consume_back();
  }
  return *cast<Expr>(selection);
}

bool is_folded(const clang::VarDecl& constant, const clang::APValue& value, Ancestry ancestry,
               const Unit& unit) {
  const clang::QualType type = constant.getType();
  if (type->isArrayType() && !constant.isStaticDataMember()) return false;
  const LvalueUse use = use_of_lvalue(ancestry);
  if (use == LvalueUse::discarded) return true;
  if (use == LvalueUse::loaded) {
    if (type->isScalarType()) return is_folded_scalar(constant, value);
    // Unlike an element, a member is folded also where it is one arm of a choice made at run time.
    const Expr& member = with_members(ancestry);
    Expr::EvalResult result;
    if (!member.isValueDependent() && member.getType()->isScalarType() &&
        member.EvaluateAsRValue(result, unit.ast) && is_folded_scalar(constant, result.Val)) {
      return true;
    }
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

}  // namespace

bool is_instantiated_late(const clang::VarDecl& variable, const Unit& unit) {
  return unit.passes.rules == Passes::Rules::clang &&
         clang::isTemplateInstantiation(variable.getTemplateSpecializationKind()) &&
         !variable.mightBeUsableInConstantExpressions(unit.ast);
}

bool has_value_by_then(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit) {
  const clang::VarDecl* initialized = variable.getInitializingDeclaration();
  return initialized != nullptr && !is_instantiated_late(variable, unit) &&
         (initialized->isFirstDecl() ||
          initialized->getTemplateSpecializationKind() != clang::TSK_Undeclared ||
          unit.map.manager().isBeforeInTranslationUnit(initialized->getLocation(),
                                                       ancestry.back()->getBeginLoc()));
}

bool is_put_in_place(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit) {
  if (!unit.ast.getBaseElementType(variable.getType()).isConstQualified()) return false;
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (record != nullptr && record->hasDefinition() && record->isEmpty()) return true;
  if (!has_value_by_then(variable, ancestry, unit) ||
      (!variable.isConstexpr() &&
       variable.getType().isDestructedType() != clang::QualType::DK_none))
    return false;
  const clang::APValue* value = constant_value(variable);
  return value != nullptr && is_folded(variable, *value, ancestry, unit);
}

}  // namespace cuctor

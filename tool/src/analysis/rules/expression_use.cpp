#include "analysis/rules/expression_use.h"

namespace cuctor {
namespace {

using clang::Expr;

/// The array that an expression decays from, or null.
const Expr* decayed_array(const Expr* pointer) {
  const auto* decay = dyn_cast<clang::ImplicitCastExpr>(pointer->IgnoreParens());
  return decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay
             ? decay->getSubExpr()
             : nullptr;
}

/// The lvalue that `part` is a member, an element, a base or another view of. Null if none.
const Expr* enclosing_lvalue(const clang::Stmt* part) {
  if (const auto* parens = dyn_cast<clang::ParenExpr>(part)) return parens->getSubExpr();
  if (const auto* member = dyn_cast<clang::MemberExpr>(part)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field == nullptr || field->getType()->isReferenceType()) return nullptr;
    return member->isArrow() ? decayed_array(member->getBase()) : member->getBase();
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(part)) {
    return decayed_array(element->getBase());
  }
  const auto* view = dyn_cast<clang::CastExpr>(part);
  return view != nullptr && view->isGLValue() ? view->getSubExpr() : nullptr;
}

/// Whether `outer` is a choice or a comma whose result can be the lvalue `operand` itself.
bool passes_on(const clang::Stmt* outer, const clang::Stmt* operand) {
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(outer)) return choice->isGLValue();
  const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
  return binary != nullptr && binary->isCommaOp() && binary->getRHS() == operand;
}

Access access_by_method(const clang::CXXMethodDecl& method) {
  return method.isConst() ? Access::read : Access::write;
}

bool takes_a_symbol(const clang::FunctionDecl& function, const Unit& unit) {
  return function.getIdentifier() != nullptr && function.getName().starts_with("cuda") &&
         function.getName().contains("Symbol") && unit.map.in_toolchain(function);
}

bool is_untyped(const clang::Stmt* address) {
  const auto* expression = dyn_cast<Expr>(address);
  return expression != nullptr && !expression->getType().isNull() &&
         expression->getType()->isVoidPointerType();
}

std::optional<Treatment> treatment_by_call(const clang::CallExpr& call, const clang::Stmt* operand,
                                           const Unit& unit) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) return Treatment();
  if (takes_a_symbol(*callee, unit)) return std::nullopt;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  if (isa<clang::CXXOperatorCallExpr>(call) && method != nullptr) {
    if (call.getArg(0) == operand) return Treatment{access_by_method(*method)};
    if (method->isTrivial()) return Treatment{Access::read};
  }
  // A template that takes any type is more likely a wrapper of the symbol calls.
  const bool is_generic =
      callee->getPrimaryTemplate() != nullptr && !callee->isOverloadedOperator();
  Treatment treatment{Access::address, cast<Expr>(operand)->isGLValue() && !is_generic};
  // Of the system's functions, only the likes of `std::size` leave their argument unread.
  treatment.is_only_named =
      unit.map.manager().isInSystemHeader(callee->getLocation())
          ? is_generic && callee->isConstexpr() && call.getType()->isIntegerType()
          : is_generic || is_untyped(operand);
  return treatment;
}

std::optional<Treatment> classify(Ancestry ancestry, const Unit& unit) {
  const clang::Stmt* operand = ancestry.consume_back();
  // An element's parent is two steps up, behind the array's decay to a pointer.
  for (size_t up = 1; up <= 2 && up <= ancestry.size(); ++up) {
    const clang::Stmt* outer = ancestry[ancestry.size() - up];
    if (enclosing_lvalue(outer) == operand || (up == 1 && passes_on(outer, operand))) {
      operand = outer;
      ancestry = ancestry.drop_back(up);
      up = 0;
    }
  }
  if (ancestry.empty()) return Treatment();

  const clang::Stmt* user = ancestry.back();
  if (const auto* conversion = dyn_cast<clang::CastExpr>(user)) {
    if (conversion->getCastKind() == clang::CK_LValueToRValue) return Treatment{Access::read};
    if (conversion->getCastKind() == clang::CK_ToVoid) return std::nullopt;
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(user)) {
    if (binary->isAssignmentOp() && binary->getLHS() == operand) return Treatment{Access::write};
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(user)) {
    if (unary->isIncrementDecrementOp()) return Treatment{Access::write};
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(user)) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl());
    if (method != nullptr && method->isStatic()) return std::nullopt;
    if (isa<clang::VarDecl, clang::EnumConstantDecl>(member->getMemberDecl())) return std::nullopt;
    return Treatment{method != nullptr ? access_by_method(*method) : Access::read};
  }
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(user)) {
    if (construction->getConstructor()->isCopyOrMoveConstructor()) return Treatment{Access::read};
    return Treatment{Access::address, true};
  }
  // An address stays one through conversions, up to the call that takes it.
  while (ancestry.size() > 1 && isa<clang::CastExpr, clang::UnaryOperator>(ancestry.back())) {
    operand = ancestry.consume_back();
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(ancestry.back())) {
    return treatment_by_call(*call, operand, unit);
  }
  // What is left are references, among them the hidden one of a range-based `for`.
  Treatment treatment{Access::address, isa<clang::DeclStmt, clang::CXXForRangeStmt>(user)};
  treatment.is_only_named = is_untyped(operand) || is_untyped(ancestry.back());
  return treatment;
}

/// Whether an address, by the time it is stored or passed on, no longer allows a write.
bool becomes_const(Ancestry ancestry) {
  const Expr* last = cast<Expr>(ancestry.consume_back());
  while (!ancestry.empty() && isa<clang::CastExpr, clang::ParenExpr, clang::UnaryOperator,
                                  clang::MemberExpr, clang::ArraySubscriptExpr>(ancestry.back())) {
    last = cast<Expr>(ancestry.consume_back());
  }
  const clang::QualType target =
      last->isGLValue() ? last->getType() : last->getType()->getPointeeType();
  return !target.isNull() && target.isConstQualified();
}

}  // namespace

std::optional<Treatment> treatment_of(Ancestry ancestry, const Unit& unit) {
  std::optional<Treatment> treatment = classify(ancestry, unit);
  if (treatment && treatment->access == Access::address)
    treatment->is_const = becomes_const(ancestry);
  return treatment;
}

bool is_address_compared(Ancestry ancestry) {
  for (const clang::Stmt* outer : llvm::reverse(ancestry.drop_back())) {
    const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
    if (binary != nullptr && !binary->isAdditiveOp()) {
      return binary->isEqualityOp() && binary->getLHS()->getType()->isPointerType();
    }
    const auto* conversion = dyn_cast<clang::CastExpr>(outer);
    const bool is_step = conversion != nullptr
                             ? conversion->getCastKind() != clang::CK_LValueToRValue
                             : isa<clang::ParenExpr, clang::MemberExpr, clang::ArraySubscriptExpr,
                                   clang::UnaryOperator, clang::BinaryOperator>(outer);
    if (!is_step) return false;
  }
  return false;
}

const Expr* whole_of(const Expr* lvalue) {
  while (const Expr* outer = enclosing_lvalue(lvalue)) lvalue = outer;
  return lvalue;
}

const Expr* pointer_behind(const Expr* whole) {
  if (const auto* member = dyn_cast<clang::MemberExpr>(whole)) {
    const bool is_reference = member->getMemberDecl()->getType()->isReferenceType();
    return member->isArrow() && !is_reference ? member->getBase() : nullptr;
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(whole)) return element->getBase();
  const auto* unary = dyn_cast<clang::UnaryOperator>(whole);
  return unary != nullptr && unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
}

}  // namespace cuctor

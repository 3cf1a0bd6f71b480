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

/// Whether an operand is `this`, the address of a member or, with `or_held`, a member's value.
bool is_from_this(const Expr* operand, bool or_held) {
  operand = operand->IgnoreParenCasts();
  const auto* unary = dyn_cast<clang::UnaryOperator>(operand);
  const bool is_address = unary != nullptr && unary->getOpcode() == clang::UO_AddrOf;
  if (!is_address && !or_held) return isa<clang::CXXThisExpr>(operand);
  const Expr* whole = &whole_of(is_address ? *unary->getSubExpr() : *operand);
  if (const auto* member = dyn_cast<clang::MemberExpr>(whole)) whole = member->getBase();
  return isa<clang::CXXThisExpr>(whole->IgnoreParenCasts());
}

/// Whether `outer` makes no more than an address of the lvalue or the address in it.
bool keeps_address(const clang::Stmt* outer) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(outer);
  const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
  const auto* conversion = dyn_cast<clang::CastExpr>(outer);
  return isa<clang::ParenExpr, clang::ConditionalOperator>(outer) ||
         (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) ||
         (binary != nullptr && binary->isAdditiveOp() && binary->getType()->isPointerType()) ||
         (conversion != nullptr &&
          !llvm::is_contained({clang::CK_LValueToRValue, clang::CK_LValueToRValueBitCast,
                               clang::CK_PointerToBoolean},
                              conversion->getCastKind()));
}

/// Whether `outer` only finds what `operand` points to, or a part of that.
bool finds_part(const clang::Stmt* outer, const clang::Stmt* operand) {
  const auto is_of_array = [](const clang::Decl* decl) {
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(decl);
    return method != nullptr && method->getParent()->isInStdNamespace() &&
           method->getParent()->getName() == "array" &&
           method->getReturnType()->isPointerOrReferenceType();
  };
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(outer))
    return element->getBase() == operand;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(outer))
    return unary->getOpcode() == clang::UO_Deref;
  if (const auto* member = dyn_cast<clang::MemberExpr>(outer)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    return field != nullptr ? !field->getType()->isReferenceType()
                            : is_of_array(member->getMemberDecl());
  }
  const auto* call = dyn_cast<clang::CallExpr>(outer);
  return call != nullptr && is_of_array(call->getCalleeDecl()) &&
         operand == (isa<clang::CXXOperatorCallExpr>(call) ? call->getArg(0) : call->getCallee());
}

}  // namespace

const Expr& whole_of(const Expr& part) {
  const Expr* whole = &part;
  while (const Expr* outer = enclosing_lvalue(whole)) whole = outer;
  return *whole;
}

Ancestry through_parts(Ancestry ancestry) {
  // An element's parent is two steps up, behind the array's decay to a pointer.
  for (size_t up = 1; up <= 2 && up < ancestry.size(); ++up) {
    const clang::Stmt* outer = ancestry[ancestry.size() - 1 - up];
    if (enclosing_lvalue(outer) == ancestry.back() ||
        (up == 1 && passes_on(outer, ancestry.back())))
      return through_parts(ancestry.drop_back(up));
  }
  return ancestry;
}

LvalueUse use_of_lvalue(Ancestry ancestry) {
  ancestry = through_parts(ancestry);
  const clang::Stmt* operand = ancestry.consume_back();
  const clang::Stmt* user = ancestry.empty() ? nullptr : ancestry.back();
  if (const auto* conversion = dyn_cast_or_null<clang::CastExpr>(user)) {
    if (conversion->getCastKind() == clang::CK_LValueToRValue) return LvalueUse::loaded;
    if (conversion->getCastKind() == clang::CK_ToVoid) return LvalueUse::discarded;
  } else if (const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user)) {
    if (binary->isAssignmentOp() && binary->getLHS() == operand)
      return binary->isCompoundAssignmentOp() ? LvalueUse::updated : LvalueUse::assigned;
  } else if (const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(user)) {
    if (unary->isIncrementDecrementOp()) return LvalueUse::updated;
  } else if (const auto* member = dyn_cast_or_null<clang::MemberExpr>(user)) {
    if (!member->getMemberDecl()->isCXXInstanceMember()) return LvalueUse::discarded;
    if (isa<clang::FieldDecl>(member->getMemberDecl())) return LvalueUse::loaded;
  }
  return LvalueUse::other;
}

bool is_address_taken(Ancestry ancestry) {
  for (const clang::Stmt* outer : llvm::reverse(ancestry.drop_back())) {
    if (isa<clang::ParenExpr>(outer)) continue;
    const auto* unary = dyn_cast<clang::UnaryOperator>(outer);
    return unary != nullptr && unary->getOpcode() == clang::UO_AddrOf;
  }
  return false;
}

bool is_lent_as_const(Ancestry ancestry) {
  ancestry = through_parts(ancestry);
  clang::QualType target = cast<Expr>(ancestry.consume_back())->getType();
  for (const clang::Stmt* outer : llvm::reverse(ancestry)) {
    const auto* unary = dyn_cast<clang::UnaryOperator>(outer);
    const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
    const auto* conversion = dyn_cast<clang::CastExpr>(outer);
    const bool keeps_target =
        isa<clang::ParenExpr>(outer) || (unary && unary->getOpcode() == clang::UO_AddrOf) ||
        (binary && binary->isAdditiveOp()) ||
        (conversion && llvm::is_contained({clang::CK_ArrayToPointerDecay, clang::CK_NoOp},
                                          conversion->getCastKind()));
    if (!keeps_target || !cast<Expr>(outer)->getType()->isPointerType()) break;
    target = cast<Expr>(outer)->getType()->getPointeeType();
  }
  return target.isConstQualified();
}

bool becomes_void_pointer(Ancestry ancestry) {
  const auto steps = llvm::reverse(ancestry.drop_back());
  return std::any_of(
      steps.begin(), llvm::find_if_not(steps, keeps_address),
      [](const clang::Stmt* step) { return cast<Expr>(step)->getType()->isVoidPointerType(); });
}

std::pair<const clang::CallExpr*, size_t> call_taking(Ancestry ancestry) {
  ancestry = through_parts(ancestry);
  const clang::Stmt* operand = ancestry.consume_back();
  while (!ancestry.empty() &&
         (keeps_address(ancestry.back()) || finds_part(ancestry.back(), operand)))
    operand = ancestry.consume_back();
  const auto* call = ancestry.empty() ? nullptr : dyn_cast<clang::CallExpr>(ancestry.back());
  if (call == nullptr) return {};
  const llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
  return {call, llvm::find(arguments, operand) - arguments.begin()};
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

bool is_distance_from_this(const clang::BinaryOperator& operation) {
  const auto leaves = [](const Expr* anchor, const Expr* other) {
    return is_from_this(anchor, /*or_held=*/false) && !is_from_this(other, /*or_held=*/true) &&
           other->IgnoreParenCasts()->getType()->isPointerType();
  };
  // Without a cast both have one type, and so lie in one array.
  return operation.getOpcode() == clang::BO_Sub &&
         isa<clang::ExplicitCastExpr>(operation.getRHS()->IgnoreParenImpCasts()) &&
         (leaves(operation.getRHS(), operation.getLHS()) ||
          leaves(operation.getLHS(), operation.getRHS()));
}

std::optional<uint64_t> address_modulus(Ancestry ancestry, const Unit& unit) {
  constexpr uint64_t largest_mask = 255;
  for (const clang::Stmt* outer : llvm::reverse(ancestry.drop_back())) {
    if (isa<clang::ParenExpr, clang::CastExpr>(outer)) continue;
    const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
    if (binary == nullptr) break;
    const auto is_address = [](const Expr* operand) {
      const clang::QualType type = operand->IgnoreParenCasts()->getType();
      return type->isPointerType() || type->isArrayType();
    };
    if (is_distance_from_this(*binary)) break;
    const bool has_two = is_address(binary->getLHS()) && is_address(binary->getRHS());
    if (binary->isComparisonOp() || (binary->getOpcode() == clang::BO_Sub && has_two)) return 1;
    const Expr* other = is_address(binary->getLHS()) ? binary->getRHS() : binary->getLHS();
    const std::optional<llvm::APSInt> value =
        other->isValueDependent() ? std::nullopt : other->getIntegerConstantExpr(unit.ast);
    if (!value || !value->isRepresentableByInt64()) break;
    const uint64_t bits = value->getExtValue();
    if (binary->getOpcode() == clang::BO_And && bits <= largest_mask)
      return llvm::NextPowerOf2(bits);
    if (binary->getOpcode() == clang::BO_Rem && llvm::isPowerOf2_64(bits) &&
        bits - 1 <= largest_mask)
      return bits;
    break;
  }
  return std::nullopt;
}

}  // namespace cuctor

#include "analysis/effects/address_escape.h"

#include <clang/Basic/Builtins.h>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::Expr;

enum class Root { other, self, parameter, local, device_object };

Root root_of_pointer(const Expr* pointer, const Unit& unit);

/// Which object an lvalue is a part of.
Root root_of_lvalue(const Expr* lvalue, const Unit& unit) {
  const Expr* whole = whole_of(lvalue);
  if (const Expr* pointer = pointer_behind(whole)) return root_of_pointer(pointer, unit);
  if (isa<clang::MaterializeTemporaryExpr>(whole)) return Root::local;
  const auto* name = dyn_cast<clang::DeclRefExpr>(whole);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr) return Root::other;
  if (memory_of(*variable, unit)) return Root::device_object;
  if (!variable->hasLocalStorage()) return Root::other;
  if (!variable->getType()->isReferenceType()) return Root::local;
  return isa<clang::ParmVarDecl>(variable) ? Root::parameter : Root::other;
}

/// Which object a pointer points into.
Root root_of_pointer(const Expr* pointer, const Unit& unit) {
  pointer = pointer->IgnoreParenCasts();
  if (isa<clang::CXXThisExpr>(pointer)) return Root::self;
  if (pointer->getType()->isArrayType()) return root_of_lvalue(pointer, unit);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(pointer)) {
    if (unary->getOpcode() == clang::UO_AddrOf) return root_of_lvalue(unary->getSubExpr(), unit);
  }
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(pointer); sum && sum->isAdditiveOp()) {
    const bool is_left = sum->getLHS()->getType()->isPointerType();
    return root_of_pointer(is_left ? sum->getLHS() : sum->getRHS(), unit);
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(pointer);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || !variable->hasLocalStorage()) return Root::other;
  if (isa<clang::ParmVarDecl>(variable)) return Root::parameter;
  // A variable can be named in its own initializer, so only earlier ones are followed.
  const Expr* initializer = variable->getInit();
  const bool is_earlier =
      initializer != nullptr &&
      unit.map.manager().isBeforeInTranslationUnit(initializer->getEndLoc(), name->getLocation());
  return is_earlier ? root_of_pointer(initializer, unit) : Root::other;
}

Root root_of_argument(const Expr* argument, const Unit& unit) {
  if (argument->isGLValue()) return root_of_lvalue(argument, unit);
  return argument->getType()->isPointerType() ? root_of_pointer(argument, unit) : Root::other;
}

bool holds_pointer(clang::QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition())
    return element->isPointerType() || element->isReferenceType();
  return record->isDynamicClass() ||
         llvm::any_of(record->bases(),
                      [](const auto& base) { return holds_pointer(base.getType()); }) ||
         llvm::any_of(record->fields(),
                      [](const auto* field) { return holds_pointer(field->getType()); });
}

/// Whether `pointer` leads to a part of the object, or of its containers, that holds no pointers.
bool leads_to_own_bytes(const Expr* pointer, const Unit& unit) {
  pointer = pointer->IgnoreParenCasts();
  while (const auto* sum = dyn_cast<clang::BinaryOperator>(pointer))
    pointer = sum->getLHS()->IgnoreParenCasts();
  if (holds_pointer({pointer->getType()->getPointeeOrArrayElementType(), 0})) return false;
  if (const auto* accessor = dyn_cast<clang::CXXMemberCallExpr>(pointer)) {
    return root_of_argument(accessor->getImplicitObjectArgument(), unit) == Root::self;
  }
  return root_of_pointer(pointer, unit) == Root::self;
}

/// Small buffers are filled by placement `new`, by `memcpy`, or through a cast.
bool puts_pointer_in_bytes(const clang::Stmt& statement, const Unit& unit) {
  const Expr* target = nullptr;
  clang::QualType type;
  if (const auto* placement = dyn_cast<clang::CXXNewExpr>(&statement)) {
    if (placement->getNumPlacementArgs() != 1) return false;
    target = placement->getPlacementArg(0);
    type = placement->getAllocatedType();
  } else if (const auto* call = dyn_cast<clang::CallExpr>(&statement)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    const unsigned kind = callee != nullptr ? callee->getMemoryFunctionKind() : 0;
    if (kind != clang::Builtin::BImemcpy && kind != clang::Builtin::BImemmove) return false;
    target = call->getArg(0);
    type = {call->getArg(1)->IgnoreParenCasts()->getType()->getPointeeOrArrayElementType(), 0};
  } else if (const auto* conversion = dyn_cast<clang::ExplicitCastExpr>(&statement)) {
    const clang::CastKind kind = conversion->getCastKind();
    if (kind != clang::CK_BitCast && kind != clang::CK_LValueBitCast) return false;
    target = conversion->getSubExpr();
    type = conversion->getTypeAsWritten()->getPointeeType();
  }
  return !type.isNull() && holds_pointer(type) && leads_to_own_bytes(target, unit);
}

/// An alignment test, a comparison or a distance is the same wherever the object is.
bool is_position_independent(Ancestry ancestry) {
  for (const clang::Stmt* outer : llvm::reverse(ancestry.drop_back())) {
    if (isa<clang::ParenExpr, clang::CastExpr>(outer)) continue;
    const auto* binary = dyn_cast<clang::BinaryOperator>(outer);
    if (binary == nullptr) return false;
    const Expr* right = binary->getRHS()->IgnoreParenCasts();
    switch (binary->getOpcode()) {
      case clang::BO_And:
        return !isa<clang::UnaryOperator>(right);
      case clang::BO_Sub:
        return right->getType()->isPointerType() || right->getType()->isArrayType();
      default:
        return binary->isComparisonOp() || binary->getOpcode() == clang::BO_Rem;
    }
  }
  return false;
}

}  // namespace

bool reveals_address(Ancestry ancestry) {
  const auto* conversion = dyn_cast<clang::CastExpr>(ancestry.back());
  return conversion != nullptr && conversion->getCastKind() == clang::CK_PointerToIntegral &&
         !is_position_independent(ancestry);
}

void note_address_facts(Ancestry ancestry, const Unit& unit, AddressFacts& facts) {
  const clang::Stmt* statement = ancestry.back();
  const auto note = [&](clang::SourceLocation& fact) {
    if (fact.isInvalid()) fact = statement->getBeginLoc();
  };
  const auto passes_self = [&](auto arguments) {
    return llvm::any_of(arguments, [&](const Expr* argument) {
      return root_of_argument(argument, unit) == Root::self;
    });
  };
  const auto is_elsewhere = [](Root root) { return root != Root::self && root != Root::local; };

  if (puts_pointer_in_bytes(*statement, unit)) note(facts.pointer_in_bytes);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(statement)) {
    if (!reveals_address(ancestry)) return;
    const Root root = root_of_pointer(conversion->getSubExpr(), unit);
    if (root == Root::self || root == Root::device_object) note(facts.made_a_number);
    if (root == Root::parameter) note(facts.parameter_made_a_number);
  } else if (const auto* assignment = dyn_cast<clang::BinaryOperator>(statement)) {
    if (assignment->getOpcode() != clang::BO_Assign || !assignment->getType()->isPointerType() ||
        !is_elsewhere(root_of_lvalue(assignment->getLHS(), unit))) {
      return;
    }
    const Root root = root_of_pointer(assignment->getRHS(), unit);
    if (root == Root::self) note(facts.stored_elsewhere);
    if (root == Root::parameter) note(facts.parameter_stored_elsewhere);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(statement)) {
    if (!passes_self(call->arguments())) return;
    note(facts.passed_on);
    const auto* method_call = dyn_cast<clang::CXXMemberCallExpr>(call);
    if (method_call != nullptr && method_call->getMethodDecl() != nullptr &&
        !method_call->getMethodDecl()->isConst() &&
        is_elsewhere(root_of_argument(method_call->getImplicitObjectArgument(), unit))) {
      note(facts.stored_elsewhere);
    }
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(statement)) {
    if (passes_self(construction->arguments())) note(facts.passed_on);
  } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(statement)) {
    const Expr* initializer = allocation->getInitializer();
    if (initializer == nullptr || allocation->getNumPlacementArgs() != 0) return;
    if (llvm::any_of(initializer->children(), [&](const clang::Stmt* argument) {
          return isa_and_nonnull<Expr>(argument) &&
                 root_of_argument(cast<Expr>(argument), unit) == Root::self;
        })) {
      note(facts.stored_elsewhere);
    }
  }
}

}  // namespace cuctor

#include "analysis/effects/member_use.h"

#include "analysis/rules/library_functions.h"

namespace cuctor {
namespace {

using clang::QualType;

/// Adds each member at any depth, for an object that is used as a whole or as bytes.
void add_all(QualType type, Members& members) {
  const clang::CXXRecordDecl* record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return;
  for (const clang::CXXBaseSpecifier& base : record->bases()) add_all(base.getType(), members);
  for (const clang::FieldDecl* field : record->fields()) {
    if (members.insert(field).second) add_all(field->getType(), members);
  }
}

QualType target_of(const clang::Expr& value) {
  return value.isGLValue() ? value.getType() : value.getType()->getPointeeType();
}

/// Such a function needs the value that was there before.
bool goes_to_atomic_update(Ancestry ancestry) {
  const clang::CallExpr* call = call_taking(ancestry).first;
  const clang::IdentifierInfo* name =
      call != nullptr ? call->getDirectCallee()->getIdentifier() : nullptr;
  return name != nullptr && name->getName().starts_with("atomic") &&
         !name->getName().contains("Exch");
}

void note_member(const clang::FieldDecl& field, const Step& step) {
  const LvalueUse use = use_of_lvalue(step.ancestry);
  if (use != LvalueUse::assigned) step.effects.read_members.insert(&field);
  const bool is_writable = !cast<clang::Expr>(*step)->getType().isConstQualified();
  if (use == LvalueUse::assigned ||
      (use == LvalueUse::other && is_writable && !goes_to_atomic_update(step.ancestry)))
    step.effects.set_members.insert(&field);
}

}  // namespace

void note_initialization(const clang::CXXCtorInitializer& initializer, FunctionEffects& effects) {
  effects.set_members.insert(initializer.getAnyMember());
  // A constructor speaks for itself, unless it is trivial.
  const auto* call = dyn_cast<clang::CXXConstructExpr>(initializer.getInit()->IgnoreImplicit());
  if (call == nullptr || (call->getConstructor()->isTrivial() &&
                          (call->getNumArgs() != 0 || call->requiresZeroInitialization())))
    add_all(initializer.getAnyMember()->getType(), effects.set_members);
}

void note_members(const Step& step) {
  FunctionEffects& effects = step.effects;
  if (const auto* member = dyn_cast<clang::MemberExpr>(*step)) {
    if (const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl()))
      note_member(*field, step);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(*step)) {
    if (construction->getConstructor()->isTrivial() && construction->getNumArgs() == 1)
      add_all(construction->getType(), effects.read_members);
  } else if (const auto* placement = dyn_cast<clang::CXXNewExpr>(*step)) {
    if (placement->getNumPlacementArgs() != 0)
      add_all(placement->getAllocatedType(), effects.set_members);
  } else if (const auto* selection = dyn_cast<clang::BinaryOperator>(*step)) {
    if (!selection->isPtrMemOp()) return;
    for (Members* members : {&effects.read_members, &effects.set_members})
      add_all(target_of(*selection->getLHS()), *members);
    effects.uses_vtable |= selection->getRHS()->getType()->isMemberFunctionPointerType();
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    effects.uses_vtable |=
        llvm::any_of(conversion->path(), std::mem_fn(&clang::CXXBaseSpecifier::isVirtual));
    if (!llvm::is_contained({clang::CK_BitCast, clang::CK_LValueBitCast,
                             clang::CK_LValueToRValueBitCast, clang::CK_PointerToIntegral},
                            conversion->getCastKind()))
      return;
    for (Members* members : {&effects.read_members, &effects.set_members})
      add_all(target_of(*conversion->getSubExpr()), *members);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(*step)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr ||
        (!callee->isTrivial() && !is_opaque_library_function(*callee, step.unit)) ||
        library_role(*callee, step.unit) == LibraryRole::passes_on)
      return;
    const auto* on_object = dyn_cast<clang::CXXMemberCallExpr>(call);
    for (Members* members : {&effects.read_members, &effects.set_members}) {
      for (const clang::Expr* argument : call->arguments()) add_all(target_of(*argument), *members);
      if (on_object != nullptr) add_all(on_object->getObjectType(), *members);
    }
  }
}

}  // namespace cuctor

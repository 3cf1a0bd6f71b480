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
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const clang::IdentifierInfo* name = callee != nullptr ? callee->getIdentifier() : nullptr;
  return name != nullptr && name->getName().starts_with("atomic") &&
         !name->getName().contains("Exch");
}

/// Whether an lvalue is an automatic variable, or a part of one.
bool is_automatic(const clang::Expr& lvalue) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(&whole_of(lvalue));
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && variable->hasLocalStorage() && !variable->hasAttrs() &&
         !variable->getType()->isReferenceType();
}

/// Code may step from a member's address to the members like it on either side, as `(&x)[i]` does.
void add_neighbours(const clang::FieldDecl& field, Members& members) {
  const auto is_unlike = [&](const clang::FieldDecl* other) {
    const clang::Type* a = field.getType()->getBaseElementTypeUnsafe();
    const clang::Type* b = other->getType()->getBaseElementTypeUnsafe();
    return !(a->isPointerType() && b->isPointerType()) &&
           a->getCanonicalTypeUnqualified() != b->getCanonicalTypeUnqualified();
  };
  const auto fields = llvm::to_vector(field.getParent()->fields());
  const auto* here = fields.begin() + field.getFieldIndex();
  members.insert(here, std::find_if(here, fields.end(), is_unlike));
  const auto back = std::make_reverse_iterator(here);
  members.insert(back, std::find_if(back, std::make_reverse_iterator(fields.begin()), is_unlike));
}

void note_member(const clang::FieldDecl& field, const Step& step) {
  FunctionEffects& effects = step.effects;
  const LvalueUse use = use_of_lvalue(step.ancestry);
  if (use != LvalueUse::assigned) effects.read_members.insert(&field);
  const bool is_pointer = field.getType()->isPointerType();
  if (is_address_taken(step.ancestry) || (is_pointer && use == LvalueUse::other))
    add_neighbours(field, effects.read_members);
  if (is_pointer && field.getParent()->isUnion() && use != LvalueUse::assigned)
    effects.read_members.insert_range(field.getParent()->fields());

  if (is_automatic(*cast<clang::Expr>(*step))) return;
  if (use != LvalueUse::assigned) effects.read_lasting_members.insert(&field);
  if (use == LvalueUse::assigned || (use == LvalueUse::other && !is_lent_as_const(step.ancestry) &&
                                     !goes_to_atomic_update(step.ancestry)))
    effects.set_members.insert(&field);
}

/// For an object, or a pointer to one, that is used as a whole or as bytes.
void note_whole(const clang::Expr& value, bool may_set, FunctionEffects& effects) {
  add_all(target_of(value), effects.read_members);
  if (value.isGLValue() && is_automatic(value)) return;
  add_all(target_of(value), effects.read_lasting_members);
  if (may_set) add_all(target_of(value), effects.set_members);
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
      note_whole(*construction->getArg(0), /*may_set=*/false, effects);
  } else if (const auto* placement = dyn_cast<clang::CXXNewExpr>(*step)) {
    if (placement->getNumPlacementArgs() != 0)
      add_all(placement->getAllocatedType(), effects.set_members);
  } else if (const auto* selection = dyn_cast<clang::BinaryOperator>(*step)) {
    if (!selection->isPtrMemOp()) return;
    note_whole(*selection->getLHS(), /*may_set=*/true, effects);
    effects.uses_vtable |= selection->getRHS()->getType()->isMemberFunctionPointerType();
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    effects.uses_vtable |=
        llvm::any_of(conversion->path(), std::mem_fn(&clang::CXXBaseSpecifier::isVirtual));
    if (!llvm::is_contained({clang::CK_BitCast, clang::CK_LValueBitCast,
                             clang::CK_LValueToRValueBitCast, clang::CK_PointerToIntegral},
                            conversion->getCastKind()))
      return;
    note_whole(*conversion->getSubExpr(), /*may_set=*/true, effects);
  } else if (const auto* assembly = dyn_cast<clang::AsmStmt>(*step)) {
    for (const clang::Stmt* operand : assembly->children())
      note_whole(*cast<clang::Expr>(operand), /*may_set=*/true, effects);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(*step)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr ||
        (!callee->isTrivial() && !is_opaque_library_function(*callee, step.unit)) ||
        library_role(*callee, step.unit) == LibraryRole::passes_on)
      return;
    for (const clang::Expr* argument : call->arguments()) {
      const QualType target = target_of(*argument);
      note_whole(*argument, !target.isNull() && !target.isConstQualified(), effects);
    }
    if (const auto* on_object = dyn_cast<clang::CXXMemberCallExpr>(call))
      note_whole(*on_object->getImplicitObjectArgument(), /*may_set=*/true, effects);
  }
}

}  // namespace cuctor

#include "analysis/effects/object_access.h"

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::Expr;
using clang::QualType;

void access(QualType type, Access kind, FunctionEffects& effects) {
  if (kind != Access::address) effects.loads.insert(type.getCanonicalType().getTypePtr());
  if (kind == Access::write) effects.stores.insert(type.getCanonicalType().getTypePtr());
}

/// A pointer to characters may lead into a constant of this type, and on past any zero in it.
void note_text(QualType type, const Step& step) {
  if (type->isIncompleteArrayType() && !type->getBaseElementTypeUnsafe()->isAnyCharacterType())
    return;
  const bool has_size = is_usable(type) && !type->isIncompleteArrayType();
  step.effects.text_extent = std::max<uint64_t>(
      step.effects.text_extent,
      has_size ? step.unit.ast.getTypeSizeInChars(type).getQuantity() : unknown_text_extent);
}

/// From another file, a pointer to `char` is taken for a string, and one to bytes for a table.
void note_unseen_bytes(QualType pointer, FunctionEffects& effects) {
  const QualType target = pointer->getPointeeType();
  if (!target.isNull() && (target->isSpecificBuiltinType(clang::BuiltinType::UChar) ||
                           target->isSpecificBuiltinType(clang::BuiltinType::SChar))) {
    effects.text_extent = unknown_text_extent;
  }
}

void note_variable(const clang::VarDecl& variable, const Step& step) {
  const auto& [ancestry, unit, effects] = step;
  const QualType type = variable.getType();
  if (const std::optional<Memory> memory = memory_of(variable, unit)) {
    const std::optional<Treatment> treatment = treatment_of(ancestry, unit);
    if (!treatment || memory == Memory::shared || variable.isLocalVarDecl() ||
        has_mark(variable, "device_builtin"))
      return;
    effects.mentions.push_back({key_of(variable, unit), treatment->access,
                                unit.map.place_of(cast<Expr>(*step)->getExprLoc())});
  } else if (!unit.map.in_toolchain(variable) && !is_usable_on_device(variable, ancestry, unit)) {
    if (unit.ast.getBaseElementType(type).isConstQualified() && !type->isPointerType())
      note_text(type, step);
    if (!variable.hasDefinition()) note_unseen_bytes(type, effects);
  }
}

/// Code that cannot be seen is taken to use whatever it is handed.
void note_unseen_call(const clang::CallExpr& call, const Step& step) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr || callee->isDefined()) return;
  if (!step.unit.map.manager().isInSystemHeader(callee->getLocation()))
    note_unseen_bytes(callee->getReturnType(), step.effects);
  for (const Expr* argument : call.arguments()) {
    const QualType passed =
        argument->isGLValue() ? argument->getType() : argument->getType()->getPointeeType();
    if (passed.isNull()) continue;
    const QualType written = argument->IgnoreParenCasts()->getType();
    const bool is_pointer = !argument->isGLValue() && written->isPointerType();
    access(is_pointer ? written->getPointeeType() : written,
           passed.isConstQualified() ? Access::read : Access::write, step.effects);
  }
}

void note_indirect_access(const Expr& expression, const Step& step) {
  if (whole_of(&expression) != &expression) return;
  QualType type = expression.getType();
  const auto* member = dyn_cast<clang::MemberExpr>(&expression);
  if (const Expr* pointer = pointer_behind(&expression)) {
    // What a method does to its own object is recorded where the method is called.
    if (isa<clang::CXXThisExpr>(pointer->IgnoreParenImpCasts())) return;
    type = pointer->getType()->getPointeeType();
    if (type.isNull()) return;
    if (const auto* method =
            member ? dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl()) : nullptr) {
      return access(type, method->isConst() ? Access::read : Access::write, step.effects);
    }
  } else {
    const auto* name = dyn_cast<clang::DeclRefExpr>(&expression);
    const clang::ValueDecl* decl = name     ? name->getDecl()
                                   : member ? member->getMemberDecl()
                                            : nullptr;
    const bool is_reference =
        decl != nullptr ? decl->getType()->isReferenceType() : isa<clang::CallExpr>(expression);
    if (!is_reference || !expression.isGLValue()) return;
  }
  if (const std::optional<Treatment> treatment = treatment_of(step.ancestry, step.unit)) {
    access(type, treatment->access, step.effects);
  }
}

void note_conversion(const clang::CastExpr& conversion, const Step& step) {
  const QualType source = conversion.getSubExpr()->getType();
  // Only the object itself can tell where its virtual base lies.
  if (llvm::any_of(conversion.path(), std::mem_fn(&clang::CXXBaseSpecifier::isVirtual))) {
    access(source->isPointerType() ? source->getPointeeType() : source, Access::read, step.effects);
  }
  if (conversion.getCastKind() != clang::CK_DerivedToBase || !source->isPointerType()) return;
  const QualType base = conversion.getType()->getPointeeType();
  if (step.unit.ast.getTypeSizeInCharsIfKnown(source->getPointeeType()) !=
      step.unit.ast.getTypeSizeInCharsIfKnown(base)) {
    step.effects.upcasts.insert(base.getCanonicalType().getTypePtr());
  }
}

}  // namespace

void note_object_access(const Step& step) {
  if (const clang::VarDecl* variable = step.named_global()) {
    note_variable(*variable, step);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(*step)) {
    note_unseen_call(*call, step);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    note_conversion(*conversion, step);
  } else if (const auto* text = dyn_cast<clang::StringLiteral>(*step)) {
    if (llvm::any_of(llvm::seq(text->getLength()), [&](size_t i) { return !text->getCodeUnit(i); }))
      note_text(text->getType(), step);
  }
  if (const auto* expression = dyn_cast<Expr>(*step)) note_indirect_access(*expression, step);
}

}  // namespace cuctor

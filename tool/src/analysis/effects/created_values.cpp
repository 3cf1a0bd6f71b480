#include "analysis/effects/created_values.h"

#include "analysis/rules/library_functions.h"

namespace cuctor {
namespace {

bool is_called(Ancestry ancestry) {
  for (const clang::Stmt* outer : llvm::reverse(ancestry)) {
    if (const auto* call = dyn_cast<clang::CallExpr>(outer))
      return call->getCallee()->IgnoreParenImpCasts() == ancestry.back();
  }
  return false;
}

void note_upcast(const clang::CastExpr& conversion, const Step& step) {
  const clang::QualType base = conversion.getType()->getPointeeType();
  if (conversion.getCastKind() != clang::CK_DerivedToBase || base.isNull()) return;
  const clang::QualType derived = conversion.getSubExpr()->getType()->getPointeeType();
  if (step.unit.ast.getTypeSizeInCharsIfKnown(derived) !=
      step.unit.ast.getTypeSizeInCharsIfKnown(base))
    step.effects.upcasts.insert(base.getCanonicalType().getTypePtr());
}

}  // namespace

void note_created_values(const Step& step) {
  FunctionEffects& effects = step.effects;
  if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(*step)) {
    const clang::FunctionDecl* allocator = allocation->getOperatorNew();
    if (allocator != nullptr && !allocator->isReservedGlobalPlacementOperator())
      step.note(effects.allocation, Reason::allocates_with_new);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(*step)) {
    if (is_c_function(call->getDirectCallee(), "malloc"))
      step.note(effects.unsized_memory, Reason::calls_malloc);
    const auto* conversion = dyn_cast_or_null<clang::CXXConversionDecl>(call->getDirectCallee());
    if (conversion != nullptr && conversion->getParent()->isLambda())
      effects.addressed_functions.push_back(conversion->getParent()->getLambdaCallOperator());
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(*step)) {
    const auto* function = dyn_cast<clang::FunctionDecl>(name->getDecl());
    if (function != nullptr && !is_called(step.ancestry))
      effects.addressed_functions.push_back(function);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    note_upcast(*conversion, step);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(*step)) {
    const clang::CXXRecordDecl* record = construction->getConstructor()->getParent();
    if (record->isDynamicClass() &&
        construction->getConstructionKind() == clang::CXXConstructionKind::Complete)
      effects.dynamic_classes.push_back(record);
    if (auto braces = find_doubled_braces(step.ancestry, step.is_member_initializer, step.unit))
      effects.doubled_braces.push_back(*braces);
  }
}

}  // namespace cuctor

#include "analysis/effects/fingerprint.h"

#include <llvm/ADT/Hashing.h>

#include "analysis/rules/constant_values.h"

namespace cuctor {

void note_fingerprint(const Step& step) {
  const auto mix_constant = [&](const auto& value) {
    step.effects.fingerprint = llvm::hash_combine(step.effects.fingerprint, value);
  };
  const auto mix = [&](const auto& value) {
    step.effects.shape = llvm::hash_combine(step.effects.shape, value);
    mix_constant(value);
  };
  // Implicit nodes are left out, as they follow from library code that may differ harmlessly.
  const auto* expression = dyn_cast<clang::Expr>(*step);
  if (expression != nullptr && expression->IgnoreImplicit() != expression) return;
  mix((*step)->getStmtClass());
  if (expression == nullptr || expression->isValueDependent()) return;
  if (const auto* builtin = expression->getType()->getAs<clang::BuiltinType>()) {
    mix(builtin->getKind());
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression)) {
    mix(binary->getOpcode());
  } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression)) {
    mix(unary->getOpcode());
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) {
    mix(member->getMemberDecl()->getNameAsString());
  } else if (const auto* text = dyn_cast<clang::StringLiteral>(expression)) {
    mix_constant(text->getBytes());
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    mix(name->getDecl()->getNameAsString());
  }

  const clang::ASTContext& ast = step.unit.ast;
  const clang::VarDecl* variable = step.named_global();
  if (variable != nullptr && ast.getBaseElementType(variable->getType()).isConstQualified() &&
      !step.unit.map.in_toolchain(*variable)) {
    if (const auto* value = constant_value(*variable))
      mix_constant(value->getAsString(ast, variable->getType()));
  }
  // Literals, enumerators, `sizeof` and traits.
  clang::Expr::EvalResult result;
  if ((expression->children().empty() || isa<clang::UnaryExprOrTypeTraitExpr>(expression)) &&
      expression->isPRValue() && expression->getType()->isScalarType() &&
      expression->EvaluateAsRValue(result, ast)) {
    if (result.Val.isInt()) mix_constant(llvm::hash_value(result.Val.getInt()));
    if (result.Val.isFloat()) mix_constant(llvm::hash_value(result.Val.getFloat()));
  }
}

}  // namespace cuctor

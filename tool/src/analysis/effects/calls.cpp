#include "analysis/effects/calls.h"

#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"

namespace cuctor {
namespace {

using clang::CXXMethodDecl;
using clang::FunctionDecl;
using clang::SourceLocation;

void add_call(const FunctionDecl* callee, SourceLocation location, FunctionEffects& effects) {
  if (callee == nullptr || callee->isTrivial()) return;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  effects.calls.push_back({callee, location, method != nullptr && method->isVirtual()});
  add_call(converted_lambda(*callee), location, effects);
}

void add_indirect_call(const clang::CallExpr& call, FunctionEffects& effects) {
  const FunctionDecl* callee = call.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (callee == nullptr && !isa<clang::CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens())) {
    effects.indirect_calls.push_back(
        call.getCallee()->getType()->getPointeeType().getTypePtrOrNull());
  } else if (method != nullptr && method->getOverloadedOperator() == clang::OO_Call &&
             method->getParent()->isInStdNamespace() &&
             method->getParent()->getName() == "function") {
    effects.indirect_calls.push_back(nullptr);
  }
}

void add_host_variable(const clang::VarDecl& variable, const Step& step) {
  if (memory_of(variable, step.unit) || has_mark(variable, "device_builtin")) return;
  const clang::QualType type = variable.getType();
  if (!type.isConstQualified() || !type->isArithmeticType() || !constant_value(variable)) {
    step.effects.host_variables.push_back(&variable);
  }
}

/// Whether the temporary at the end of `ancestry` initializes what the whole expression does.
bool becomes_the_object(Ancestry ancestry) {
  return llvm::all_of(
      ancestry, llvm::IsaPred<clang::CXXBindTemporaryExpr, clang::FullExpr, clang::InitListExpr,
                              clang::ParenExpr, clang::CastExpr>);
}

}  // namespace

bool is_evaluated_by_compiler(Ancestry ancestry) {
  for (const auto& [outer, inner] : llvm::zip(ancestry, ancestry.drop_front())) {
    if (isa<clang::ConstantExpr>(outer)) return true;
    const auto* declarations = dyn_cast<clang::DeclStmt>(outer);
    if (declarations == nullptr) continue;
    for (const clang::Decl* decl : declarations->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(decl);
      if (variable != nullptr && variable->getInit() == inner &&
          (variable->isConstexpr() ||
           (variable->getType()->isIntegralOrEnumerationType() &&
            variable->isUsableInConstantExpressions(variable->getASTContext()))))
        return true;
    }
  }
  return false;
}

const FunctionDecl* converted_lambda(const FunctionDecl& function) {
  const auto* conversion = dyn_cast<clang::CXXConversionDecl>(&function);
  if (conversion == nullptr || !conversion->getParent()->isLambda()) return nullptr;
  const CXXMethodDecl* body = conversion->getParent()->getLambdaCallOperator();
  const clang::TemplateArgumentList* arguments = conversion->getTemplateSpecializationArgs();
  if (arguments == nullptr) return body;
  void* position = nullptr;
  return body->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), position);
}

const clang::CXXDestructorDecl* virtual_destructor_of(const clang::CXXDeleteExpr& deletion) {
  const clang::QualType type = deletion.getDestroyedType();
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl* destructor =
      record != nullptr && record->hasDefinition() ? record->getDestructor() : nullptr;
  return destructor != nullptr && destructor->isVirtual() ? destructor : nullptr;
}

void note_destruction(clang::QualType type, SourceLocation location, const Unit& unit,
                      FunctionEffects& effects) {
  if (type.isNull() || type.isDestructedType() != clang::QualType::DK_cxx_destructor) return;
  const auto* destructor = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl()->getDestructor();
  if (!has_empty_destructor(type, unit)) {
    add_call(destructor, location, effects);
  } else if (destructor != nullptr) {
    effects.empty_calls.push_back({destructor, location, false});
  }
}

void note_calls(const Step& step) {
  const auto& [ancestry, unit, effects, is_member_initializer] = step;
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(*step)) {
    for (const clang::Decl* decl : declarations->decls()) {
      if (const auto* local = dyn_cast<clang::VarDecl>(decl))
        note_destruction(local->getType(), local->getLocation(), unit, effects);
      if (const auto* cleanup = decl->getAttr<clang::CleanupAttr>())
        add_call(cleanup->getFunctionDecl(), decl->getLocation(), effects);
    }
  }
  const auto* expression = dyn_cast<clang::Expr>(*step);
  if (expression == nullptr) return;
  const size_t earlier_calls = effects.calls.size();
  const SourceLocation location = expression->getExprLoc();
  if (const clang::VarDecl* variable = step.named_global()) {
    add_host_variable(*variable, step);
    if (is_lasting_object(*variable, unit)) effects.named_objects.emplace_back(variable, location);
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    if (name->isNonOdrUse() != clang::NOUR_Unevaluated)
      add_call(dyn_cast<FunctionDecl>(name->getDecl()), location, effects);
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) {
    add_call(dyn_cast<FunctionDecl>(member->getMemberDecl()), location, effects);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(expression)) {
    add_indirect_call(*call, effects);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(expression)) {
    add_call(construction->getConstructor(), location, effects);
    for (const auto* method : library_virtuals(*construction->getConstructor()->getParent(), unit))
      add_call(method, location, effects);
  } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(expression)) {
    add_call(inherited->getConstructor(), location, effects);
  } else if (isa<clang::CXXBindTemporaryExpr>(expression) && !becomes_the_object(ancestry)) {
    note_destruction(expression->getType(), location, unit, effects);
  } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(expression)) {
    add_call(allocation->getOperatorNew(), location, effects);
  } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(expression)) {
    add_call(deletion->getOperatorDelete(), location, effects);
    if (const clang::CXXDestructorDecl* destructor = virtual_destructor_of(*deletion)) {
      add_call(destructor, location, effects);
    } else {
      note_destruction(deletion->getDestroyedType(), location, unit, effects);
    }
  }
  for (FunctionEffects::Call& call : llvm::drop_begin(effects.calls, earlier_calls))
    call.is_constant = is_evaluated_by_compiler(ancestry);
}

}  // namespace cuctor

#include "analysis/reach/device_steps.h"

#include <clang/Sema/Sema.h>

#include "analysis/effects/calls.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

/// Clang would leave out the library's `extern template`s, and those that it has built in.
const FunctionDecl* with_body(const FunctionDecl& function, const Unit& unit) {
  auto& instance = const_cast<FunctionDecl&>(function);
  if (!instance.isDefined() && instance.isTemplateInstantiation() && !instance.isTemplated()) {
    if (instance.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration)
      instance.setTemplateSpecializationKind(clang::TSK_ImplicitInstantiation);
    const FunctionDecl* pattern = instance.getTemplateInstantiationPattern();
    if (pattern != nullptr && pattern->isDefined()) {
      unit.sema.InstantiateFunctionDefinition(instance.getLocation(), &instance,
                                              /*Recursive=*/false, /*DefinitionRequired=*/true);
    }
  }
  const FunctionDecl* definition = instance.getDefinition();
  return definition != nullptr && !definition->hasSkippedBody() ? definition : nullptr;
}

bool is_evaluated_by_compiler(Ancestry ancestry) {
  for (const auto& [outer, inner] : llvm::zip(ancestry, ancestry.drop_front())) {
    if (isa<clang::ConstantExpr>(outer)) return true;
    const auto* declarations = dyn_cast<clang::DeclStmt>(outer);
    if (declarations == nullptr) continue;
    for (const clang::Decl* decl : declarations->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(decl);
      if (variable != nullptr && variable->isConstexpr() && variable->getInit() == inner)
        return true;
    }
  }
  return false;
}

void note_step(const Step& step, DeviceSteps& steps) {
  if (is_evaluated_by_compiler(step.ancestry)) return;
  note_calls(step);
  if (const clang::VarDecl* variable = step.named_global()) {
    steps.globals.push_back({variable->getCanonicalDecl(), cast<clang::Expr>(*step),
                             !memory_of(*variable, step.unit) &&
                                 !has_mark(*variable, "device_builtin") &&
                                 !is_usable_on_device(*variable, step.ancestry, step.unit)});
  }
  steps.needs_host |= isa<clang::CXXThrowExpr, clang::CXXTryStmt, clang::CXXTypeidExpr,
                          clang::CXXDynamicCastExpr, clang::AtomicExpr, clang::AsmStmt>(*step);
}

}  // namespace

const DeviceSteps* DeviceStepCache::of(const FunctionDecl& function) {
  const auto [known, is_new] = known_.try_emplace(function.getCanonicalDecl());
  const FunctionDecl* definition = is_new ? with_body(function, unit_) : nullptr;
  if (definition == nullptr) return known->second.get();

  known->second = std::make_unique<DeviceSteps>();
  DeviceSteps& steps = *known->second;
  FunctionEffects effects =
      walk_steps(*definition, unit_, [&](const Step& step) { note_step(step, steps); });
  steps.calls = std::move(effects.calls);
  steps.indirect_calls = std::move(effects.indirect_calls);
  return &steps;
}

}  // namespace cuctor

#include "analysis/reach/device_steps.h"

#include <clang/Sema/Sema.h>

#include "analysis/effects/calls.h"
#include "analysis/rules/clang_rules.h"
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

/// nvcc gets these wrong in a system header, and says nothing. It can take a complex number's
/// parts.
bool has_host_arithmetic(Ancestry ancestry) {
  const auto* expression = dyn_cast<clang::Expr>(ancestry.consume_back());
  const auto* outer = ancestry.empty() ? nullptr : dyn_cast<clang::UnaryOperator>(ancestry.back());
  const bool is_taken_apart =
      outer != nullptr && llvm::isa_and_present<clang::MemberExpr>(expression) &&
      llvm::is_contained({clang::UO_Real, clang::UO_Imag}, outer->getOpcode());
  return expression != nullptr &&
         ((expression->getType()->isAnyComplexType() && !is_taken_apart) ||
          expression->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble));
}

void note_global(const clang::VarDecl& variable, const FunctionDecl& function, const Step& step,
                 DeviceSteps& steps) {
  // What is written there is a template's parameter, which names the global only as a reference.
  const auto is_pointer_parameter = [](const clang::Stmt* outer) {
    const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(outer);
    return parameter != nullptr && !parameter->isReferenceParameter();
  };
  if (variable.isTemplated() || llvm::any_of(step.ancestry, is_pointer_parameter)) return;
  const bool is_unmarked = !memory_of(variable, step.unit) && !has_mark(variable, "device_builtin");
  const bool is_in_constexpr =
      function.isConstexprSpecified() ||
      llvm::any_of(step.ancestry,
                   llvm::IsaPred<clang::CXXDefaultInitExpr, clang::CXXDefaultArgExpr>);
  const bool is_in_memory = is_unmarked && !is_put_in_place(variable, step.ancestry, step.unit) &&
                            !has_unread_mark(variable, step.unit);
  const bool is_copied = is_copied_by_clang(variable, step.ancestry, step.unit);
  // Only the instances of a template show whether they need more than the value.
  steps.globals.push_back(
      {variable.getCanonicalDecl(), cast<clang::Expr>(*step), is_in_memory && !is_copied,
       is_in_memory && is_copied && !function.isTemplated(),
       is_in_constexpr && variable.isUsableInConstantExpressions(step.unit.ast)});
}

void note_step(const FunctionDecl& function, const Step& step, DeviceSteps& steps) {
  if (is_evaluated_by_compiler(step.ancestry)) return;
  note_calls(step);
  if (const clang::VarDecl* variable = step.named_global())
    note_global(*variable, function, step, steps);
  steps.needs_host |= has_host_arithmetic(step.ancestry) ||
                      isa<clang::CXXThrowExpr, clang::CXXTryStmt, clang::CXXTypeidExpr,
                          clang::CXXDynamicCastExpr, clang::AtomicExpr, clang::AsmStmt>(*step);
}

}  // namespace

const DeviceSteps* DeviceStepCache::of(const FunctionDecl& function) {
  const auto [known, is_new] = known_.try_emplace(function.getCanonicalDecl());
  const FunctionDecl* definition = is_new ? with_body(function, unit_) : nullptr;
  if (definition == nullptr) return known->second.get();

  known->second = std::make_unique<DeviceSteps>();
  DeviceSteps& steps = *known->second;
  FunctionEffects effects = walk_steps(
      *definition, unit_, [&](const Step& step) { note_step(*definition, step, steps); });
  steps.calls = std::move(effects.calls);
  llvm::append_range(steps.calls, effects.empty_calls);
  steps.indirect_calls = std::move(effects.indirect_calls);
  return &steps;
}

}  // namespace cuctor

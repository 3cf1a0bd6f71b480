#include "analysis/effects/required_side.h"

#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

void note_variable(const clang::VarDecl& variable, const Step& step) {
  const auto& [ancestry, unit, effects] = step;
  const bool is_const = unit.ast.getBaseElementType(variable.getType()).isConstQualified();
  const std::optional<Memory> memory = memory_of(variable, unit);
  if (has_mark(variable, "device_builtin") || memory == Memory::shared) {
    step.note(effects.device_only, Reason::device_variable, &variable);
  } else if (!memory) {
    if (!is_usable_on_device(variable, ancestry, unit))
      step.note(effects.host_only, Reason::host_variable, &variable);
  } else if (variable.isLocalVarDecl() && !is_const) {
    step.note(effects.function_static, Reason::uses_function_static, &variable);
  }
}

}  // namespace

void note_required_side(const Step& step) {
  if (const clang::VarDecl* variable = step.named_global()) {
    note_variable(*variable, step);
  } else if (isa<clang::CXXThrowExpr, clang::CXXTypeidExpr, clang::CXXDynamicCastExpr>(*step)) {
    step.note(step.effects.host_only, Reason::exceptions_or_rtti);
  } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(*step)) {
    const clang::FunctionDecl* allocator = allocation->getOperatorNew();
    if (allocator != nullptr && !allocator->isReservedGlobalPlacementOperator())
      step.note(step.effects.allocation, Reason::allocates_with_new);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(*step)) {
    if (is_c_function(call->getDirectCallee(), "malloc"))
      step.note(step.effects.allocation, Reason::calls_malloc);
  }
}

}  // namespace cuctor

#include "analysis/effects/required_side.h"

#include "analysis/rules/clang_rules.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"

namespace cuctor {
namespace {

void note_variable(const clang::VarDecl& variable, const Step& step) {
  const auto& [ancestry, unit, effects, is_member_initializer] = step;
  const std::optional<Memory> memory = memory_of(variable, unit);
  if (has_mark(variable, "device_builtin") || memory == Memory::shared) {
    step.note(effects.device_only, Reason::device_variable, &variable);
  } else if (!memory && !is_copied_by_clang(variable, ancestry, unit) &&
             !is_put_in_place(variable, ancestry, unit) &&
             !names_device_copy(*cast<clang::Expr>(*step), variable, unit)) {
    step.note(effects.host_only, Reason::host_variable, &variable);
  }
}

}  // namespace

void note_required_side(const Step& step) {
  if (const clang::VarDecl* variable = step.named_global()) {
    note_variable(*variable, step);
  } else if (isa<clang::CXXThrowExpr, clang::CXXTypeidExpr, clang::CXXDynamicCastExpr>(*step)) {
    step.note(step.effects.host_only, Reason::exceptions_or_rtti);
  }
}

}  // namespace cuctor

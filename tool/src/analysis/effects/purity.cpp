#include "analysis/effects/purity.h"

#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"
#include "analysis/source/names.h"

namespace cuctor {

using clang::FunctionDecl;

void note_impurity(const Step& step) {
  const Unit& unit = step.unit;
  std::optional<Reason>& impurity = step.effects.impurity;
  if (const clang::VarDecl* variable = step.named_global()) {
    if ((!memory_of(*variable, unit) || variable->isLocalVarDecl()) && !is_fixed(*variable))
      step.note(impurity, Reason::value_not_fixed, variable);
  } else if (const auto* assembly = dyn_cast<clang::GCCAsmStmt>(*step)) {
    // An empty one, or a comment, is only a barrier to the optimizer.
    const std::string text = assembly->getAsmString();
    if (!text.empty() && text.front() != '#') step.note(impurity, Reason::inline_assembly);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    const clang::SourceLocation location = conversion->getExprLoc();
    if (conversion->getCastKind() == clang::CK_IntegralToPointer &&
        !unit.map.manager().isInSystemHeader(location)) {
      step.note(impurity, Reason::pointer_of_number);
    } else if (conversion->getCastKind() == clang::CK_PointerToIntegral &&
               !address_modulus(step.ancestry, unit) &&
               unit.map.origin_of(location) == Source::Origin::user) {
      step.note(impurity, Reason::number_of_address);
    }
  } else if (!step.effects.indirect_calls.empty()) {
    step.note(impurity, Reason::calls_through_pointer);
  }
}

std::optional<Reason> find_impurity(llvm::ArrayRef<Reached> code, const Unit& unit) {
  for (const auto& [effects, function, route, entry] : code) {
    if (route == Route::possible || (function != nullptr && function->getBuiltinID() != 0))
      continue;
    if (effects->impurity) return effects->impurity;
    for (const auto& [callee, location, is_virtual, is_constant] : effects->calls) {
      const FunctionDecl* definition = callee->getDefinition();
      std::optional<Reason::Kind> kind;
      if (is_virtual) {
        kind = Reason::calls_virtual;
      } else if (definition == nullptr || callee->getBuiltinID() != 0 ||
                 side_of(*callee, unit) == Side::kernel) {
        if (!is_known_pure(*callee, unit)) kind = Reason::calls_unknown;
      } else if (definition->isInvalidDecl() || definition->isWeak() ||
                 definition->hasSkippedBody()) {
        kind = Reason::calls_uncertain;
      }
      if (!kind) continue;
      const bool is_users = unit.map.origin_of(location) < Source::Origin::system;
      return unit.map.reason_at(is_users || entry.isInvalid() ? location : entry, *kind,
                                display_name(*callee));
    }
  }
  return std::nullopt;
}

}  // namespace cuctor

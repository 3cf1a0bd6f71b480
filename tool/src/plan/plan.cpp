#include "plan/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/ErrorHandling.h>

#include "plan/baking.h"
#include "plan/candidates.h"
#include "plan/checks.h"
#include "plan/choose_side.h"
#include "plan/selection.h"

namespace cuctor {
namespace {

bool needs_edit(const Use& use, const Candidate& candidate) {
  switch (use.kind) {
    case Use::Kind::declared_type:
    case Use::Kind::constant_call:
      return true;
    case Use::Kind::compared_address:
      return candidate.is_pointed_to;
    case Use::Kind::name:
      // A static that moves out of its function is named through a reference, like any global.
      return !candidate.decision.leaves_function() || candidate.object().memory == Memory::managed;
    default:
      return false;
  }
}

/// Lists the decisions, and the declarations and uses that they change.
void collect(Candidates& candidates, Plan& plan) {
  llvm::StringSet<> rewritten;
  for (const Candidate& candidate : candidates) {
    if (candidate.object().in_toolchain) continue;
    plan.decisions.push_back(candidate.decision);
    if (!candidate.decision.is_rewritten() || !rewritten.insert(candidate.object().variable).second)
      continue;
    const Variable& variable = candidates.variable_of(candidate);
    check_uses(variable, plan.has_host_code, plan.warnings);
    llvm::copy_if(variable.uses, std::back_inserter(plan.uses),
                  [&](const Use* use) { return needs_edit(*use, candidate); });
  }
  for (const Declaration* declaration : candidates.declarations()) {
    const auto is_rewritten = [&](const Declarator& each) {
      return rewritten.contains(each.variable);
    };
    if (llvm::any_of(declaration->declarators, is_rewritten))
      plan.declarations.push_back(declaration);
  }
}

}  // namespace

llvm::StringRef name_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::none:
      return "none";
    case Strategy::storage:
      return "storage";
    case Strategy::upload:
      return "upload";
    case Strategy::device:
    case Strategy::first_pass:
      return "device";
    case Strategy::bake:
      return "bake";
    case Strategy::per_block:
      return "shared";
  }
  llvm_unreachable("unknown strategy");
}

std::string describe(const Decision& decision) {
  return describe(decision.reason) +
         (decision.not_baked ? "; " + describe(decision.not_baked->leads_to(Reason::not_baked))
                             : "");
}

uint64_t Plan::device_bytes() const {
  uint64_t bytes = 0;
  for (const Decision& decision : decisions) bytes += decision.object->layout->size;
  return bytes;
}

llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options) {
  Candidates candidates(findings);
  Plan plan;
  plan.has_host_code = options.has_host_code;
  plan.warnings = select_objects(candidates, findings, options);
  if (options.bake || !options.has_host_code) bake_uploads(candidates, options);
  collect(candidates, plan);
  plan.constant_bytes = constant_bytes_of(plan.decisions);
  if (auto overflow = check_constant_bank(plan.decisions)) plan.warnings.push_back(*overflow);

  const auto is_error = [](const Diagnostic& d) {
    return d.severity == Diagnostic::Severity::error;
  };
  if (llvm::any_of(plan.warnings, is_error)) {
    return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(plan.warnings));
  }
  const auto built = llvm::find_if(
      plan.decisions, [](const Decision& d) { return d.strategy == Strategy::device; });
  if (!options.has_host_code && built != plan.decisions.end()) {
    plan.warnings.push_back(
        explain(Diagnostic::Severity::note,
                {Reason::needs_module_init, built->object->place, built->object->name}));
  }
  return plan;
}

}  // namespace cuctor

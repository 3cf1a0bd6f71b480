#include "plan/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/ErrorHandling.h>

#include "plan/baking.h"
#include "plan/candidates.h"
#include "plan/checks.h"
#include "plan/choose_side.h"
#include "plan/device_tables.h"
#include "plan/folding.h"
#include "plan/ordinary_code.h"
#include "plan/selection.h"
#include "plan/sharing.h"
#include "plan/without_runtime.h"

namespace cuctor {
namespace {

bool needs_edit(const Use& use, const Candidate& candidate) {
  switch (use.kind) {
    case Use::Kind::device_copy:
    case Use::Kind::declared_type:
    case Use::Kind::constant_call:
      return true;
    case Use::Kind::spaced_global:
      return candidate.decision.is_registered();
    case Use::Kind::compared_address:
      return candidate.is_pointed_to;
    case Use::Kind::name:
      // A static that moves out of its function is named through a reference, like any global.
      return !candidate.decision.leaves_function() || candidate.object().memory == Memory::managed;
    case Use::Kind::empty_braces:
    case Use::Kind::listed_braces:
      return candidate.decision.runs_host_code();
    default:
      return false;
  }
}

/// Also for an object that is only declared: its own file keeps it, or else the runtime adopts it.
void add_host_uses(const Candidate& candidate, const Variable& variable, const PlanOptions& options,
                   Plan& plan) {
  const Object& object = candidate.object();
  const bool is_foreign = !object.is_defined && options.is_relocatable &&
                          (object.host.first || object.host.is_handed_out);
  if (!plan.has_host_code || !plan.has_runtime()) return;
  if (!(candidate.decision.is_registered() || is_foreign)) return;
  llvm::copy_if(variable.uses, std::back_inserter(plan.uses), [&](const Use* use) {
    return use->is_host_access() && use->object == object.key &&
           is_announced(*use, candidate.decision);
  });
  if (!object.manual && object.memory != Memory::managed &&
      (object.host.stays_open_once_named || (is_foreign && object.host.stays_open)))
    plan.held_open.push_back(&object);
  if (is_foreign && object.host.follows_pointers) plan.followed.push_back(&object);
  if (auto refused = check_host_access(candidate)) plan.warnings.push_back(*refused);
}

/// The compiler would pass the address of the host's variable, rewritten or not.
void add_kernel_arguments(const Candidate& candidate, const Variable& variable, Plan& plan) {
  for (const Use* use : variable.uses) {
    if (use->kind != Use::Kind::kernel_argument || use->object != candidate.object().key) continue;
    plan.uses.push_back(use);
    if (use->obstacle == Reason::accepted) continue;
    plan.warnings.push_back(explain(Diagnostic::Severity::error,
                                    {Reason::cannot_keep_use, use->place, candidate.object().name},
                                    Reason{use->obstacle}));
  }
}

/// Lists the decisions, and the declarations and uses that they change.
void collect(Candidates& candidates, const PlanOptions& options, Plan& plan) {
  llvm::StringSet<> rewritten;
  for (const Candidate& candidate : candidates) {
    if (candidate.object().in_toolchain) continue;
    plan.decisions.push_back(candidate.decision);
    plan.decisions.back().has_one_layout =
        candidate.decision.is_rewritten() && candidate.is_in_every_pass && !check_layout(candidate);
    if (auto refused = check_without_runtime(candidate.decision, options))
      plan.warnings.push_back(*refused);
    const Variable& variable = candidates.variable_of(candidate);
    add_host_uses(candidate, variable, options, plan);
    if (options.has_host_code && options.can_rewrite)
      add_kernel_arguments(candidate, variable, plan);
    if (!candidate.decision.is_rewritten() || !rewritten.insert(candidate.object().variable).second)
      continue;
    check_uses(variable, plan.warnings);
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
  std::string text = describe(decision.reason);
  const auto add = [&](const Reason& reason) { text += "; " + describe(reason); };
  if (decision.is_registered() && decision.sharing.is_compared_at_each_launch)
    add({Reason::compared_at_each_launch, {}, "", "", decision.object->layout->size});
  if (decision.not_baked) add(decision.not_baked->leads_to(Reason::not_baked));
  if (decision.is_folded) add({Reason::folded});
  if (decision.not_folded) add(decision.not_folded->leads_to(Reason::not_folded));
  return text;
}

bool Decision::has_table() const {
  if (!is_registered()) return false;
  const bool holds_address = find_followed(whole(), [](const Part& part) {
                               return part.type->holds_address();
                             }).has_value();
  // What the device builds where it stays has no pointers to move.
  const bool is_moved = strategy != Strategy::device || object->memory == Memory::constant;
  return sharing.is_used_by_host || sharing.is_checked || (is_moved && holds_address);
}

bool Plan::is_unsure() const {
  if (is_for_clang && declarations.empty() && !changes_nothing()) return true;
  return llvm::any_of(decisions, [](const Decision& each) {
    return each.reason.kind == Reason::too_long_to_judge;
  });
}

uint64_t Plan::device_bytes() const {
  uint64_t bytes = 0;
  for (const Decision& decision : decisions) bytes += decision.object->layout->size;
  return bytes;
}

llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options) {
  Candidates candidates(findings, options);
  Plan plan;
  plan.has_host_code = options.has_host_code;
  plan.is_relocatable = options.is_relocatable;
  plan.is_for_clang = options.is_for_clang;
  plan.is_device_only = options.is_device_only;
  plan.upload_function = options.upload_function;
  plan.runtime_headers = options.runtime_headers;
  plan.warnings = select_objects(candidates, options);
  for (Candidate& candidate : candidates)
    candidate.decision.sharing = sharing_of(candidate, candidates, options);
  if (options.bake || !options.has_host_code) bake_uploads(candidates, options);
  fold_constants(candidates, options);
  place_copies(candidates, options);
  collect(candidates, options, plan);
  add_library_calls(findings, options, plan);
  if (plan.has_runtime()) add_device_tables(findings, candidates, options, plan);
  const auto has_pointer = [](const Decision& decision) {
    return decision.is_registered() && has_followed_pointer(decision.whole());
  };
  if (plan.has_runtime() && options.has_host_code && llvm::any_of(plan.decisions, has_pointer))
    plan.allocators = findings.host.allocators;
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

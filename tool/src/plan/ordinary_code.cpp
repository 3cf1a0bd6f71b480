#include "plan/ordinary_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "plan/checks.h"
#include "plan/choose_side.h"

namespace cuctor {
namespace {

/// With separate compilation the bank serves all files, of which one cannot know the others.
constexpr uint64_t bank_share_of_a_file = 4096;

bool is_plain_pointer(const Part& part) {
  return part.type->kind == Layout::Kind::pointer || part.type->kind == Layout::Kind::text;
}

/// Whether the host may store its address after construction, or where the analysis lost sight.
bool may_be_stored(const Candidate& candidate, const Candidates& candidates) {
  const auto is_kept = [](const Use* use) { return use->kind == Use::Kind::host_keep; };
  return candidate.object().host.stays_open ||
         llvm::any_of(candidates.variable_of(candidate).uses, is_kept);
}

/// Whether this file would relocate all the pointers in it and behind it, as any other file then
/// may.
bool is_read_whole(const Layout& type, std::set<const Layout*>& seen) {
  if (!seen.insert(&type).second || type.kind == Layout::Kind::function) return true;
  return type.kind != Layout::Kind::incomplete && !type.is_dynamic &&
         (type.element == nullptr || is_read_whole(*type.element, seen)) &&
         llvm::all_of(type.members, [&](const Layout::Member& member) {
           return !member.is_unread && is_read_whole(*member.type, seen);
         });
}

bool can_share_copy(const Object& object, const PlanOptions& options) {
  std::set<const Layout*> seen;
  return options.is_relocatable && options.has_host_code && options.upload_function.empty() &&
         !object.has_internal_linkage && !object.symbol.empty() &&
         is_read_whole(*object.layout, seen);
}

uint64_t bytes_in_bank(const Object& object) {
  return llvm::alignTo(object.layout->size, 16) + object.layout->alignment;
}

}  // namespace

std::optional<Diagnostic> choose_for_unmarked(Candidate& candidate, const Candidates& candidates,
                                              const PlanOptions& options) {
  Object& object = *candidate.decision.copy;
  if (candidate.on_host == nullptr) {
    // What the host does with it has not been looked at.
    object.host.stays_open = object.host.may_write = true;
  }
  if (auto refused = check_layout(candidate)) return refused;
  std::optional<Reason> cause =
      object.obstacle ? object.obstacle : against_upload(candidate, candidates);
  if (!cause && !options.has_host_code && !object.unmarked->value)
    cause = {Reason::needs_host_copy, object.place};
  if (cause) {
    return explain(Diagnostic::Severity::error,
                   {Reason::cannot_copy, object.unmarked->use, object.name}, *cause);
  }
  candidate.decision.strategy = Strategy::upload;
  return std::nullopt;
}

void place_copies(Candidates& candidates, const PlanOptions& options) {
  uint64_t used = 0;
  bool has_pointers = false;
  std::vector<Candidate*> copies;
  for (Candidate& candidate : candidates) {
    const Decision& decision = candidate.decision;
    const Object& object = candidate.object();
    if (object.memory == Memory::constant && object.is_defined) used += bytes_in_bank(object);
    has_pointers |= decision.is_registered() &&
                    !(object.is_immutable && object.is_constant_initialized) &&
                    find_followed(decision.whole(), is_plain_pointer);
    if (object.unmarked && decision.is_rewritten()) copies.push_back(&candidate);
  }
  const uint64_t limit =
      std::min(constant_bank_size,
               options.is_relocatable ? used + bank_share_of_a_file : constant_bank_size);
  llvm::stable_sort(copies, [](const Candidate* a, const Candidate* b) {
    return a->object().layout->size < b->object().layout->size;
  });
  for (Candidate* candidate : copies) {
    Decision& decision = candidate->decision;
    Object& object = *decision.copy;
    decision.is_copy_shared = can_share_copy(object, options);
    // The runtime relocates only the addresses of objects that it is told of. Clang would put a
    // constant in constant memory, where a file that does not know its value cannot share it.
    if (object.unmarked->value && !candidate->is_pointed_to &&
        !(decision.is_copy_shared && options.is_for_clang) &&
        !(has_pointers && may_be_stored(*candidate, candidates))) {
      decision.strategy = Strategy::bake;
      decision.bytes = *object.unmarked->value;
    }
    if (decision.is_copy_shared) {
      decision.reason = decision.reason.leads_to(Reason::shared_by_files);
    } else if (!object.is_immutable &&
               (candidate->device_access().writes || candidate->written_on_device_by != nullptr)) {
      decision.reason = decision.reason.leads_to(Reason::written_on_device);
    } else if (used + bytes_in_bank(object) > limit) {
      decision.reason = decision.reason.leads_to(Reason::too_large_for_bank);
    } else {
      object.memory = Memory::constant;
      used += bytes_in_bank(object);
    }
  }
}

void add_library_calls(const Findings& findings, const PlanOptions& options, Plan& plan) {
  // Clang fails on each call that the device cannot make, but finds a missing definition too late.
  // Where it has missed a global, it may have missed a call too.
  const auto needs_definitions = [](const View& view) { return view.library.needs_definitions; };
  const auto is_copy = [](const Decision& each) { return each.object->unmarked.has_value(); };
  if (options.is_accepted && options.is_for_clang && llvm::none_of(plan.decisions, is_copy) &&
      llvm::none_of(findings.devices, needs_definitions))
    return;
  std::set<std::pair<std::vector<std::string>, std::string>> declared;
  bool is_refused = false;
  for (const View& view : findings.devices) {
    for (const Redeclaration& function : view.library.functions) {
      if (declared.emplace(function.namespaces, function.text).second)
        plan.library.functions.push_back(function);
    }
    plan.library.marks.insert(view.library.marks.begin(), view.library.marks.end());
    for (const auto& [position, functions] : view.library.early)
      plan.library.early[position].insert(functions.begin(), functions.end());
    if (!view.library.is_empty()) plan.library.first_call = view.library.first_call;
    plan.library.needs_definitions |= view.library.needs_definitions;
    // Later passes mostly repeat the first one's.
    if (std::exchange(is_refused, is_refused || !view.library.refusals.empty())) continue;
    for (const Reason& refusal : view.library.refusals)
      plan.warnings.push_back(explain(Diagnostic::Severity::error, refusal, *refusal.cause));
  }
}

}  // namespace cuctor

#include "plan/in_function.h"

#include "plan/checks.h"
#include "plan/choose_side.h"

namespace cuctor {
namespace {

/// Why the first thread to reach a static cannot construct it.
std::optional<Reason> against_first_pass(const Candidate& candidate) {
  const Object& object = candidate.object();
  if (object.memory == Memory::managed) return {{Reason::is_managed, object.place}};
  if (object.destruction) return {{Reason::is_destroyed, object.place}};
  for (const Object* view : candidate.on_devices) {
    if (view->construction.host_only) return view->construction.host_only;
  }
  return std::nullopt;
}

/// Why a block cannot construct a `__shared__` object between two barriers.
std::optional<Reason> against_per_block(const Candidate& candidate) {
  for (const Object* view : candidate.on_devices) {
    if (!view->local) return {{Reason::at_namespace_scope, view->place}};
    if (view->local->divergent_entry) return view->local->divergent_entry;
    if (view->construction.host_only) return view->construction.host_only;
    if (!view->destruction) continue;
    if (view->local->divergent_exit) return view->local->divergent_exit;
    if (view->destruction->host_only) return view->destruction->host_only;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> choose_for_static(Candidate& candidate, Candidates& candidates,
                                            const PlanOptions& options) {
  const Object& object = candidate.object();
  const std::optional<Reason> objection = against_first_pass(candidate);
  const Variable& variable = candidates.variable_of(candidate);
  const bool can_move_out = variable.declarations.front()->outside.has_value();
  if (can_move_out && (objection || object.memory == Memory::constant)) {
    return choose_side(candidate, candidates, options);
  }
  if (objection) return refusal(Reason::not_in_its_function, object, *objection);
  candidate.decision.strategy = Strategy::first_pass;
  candidate.decision.reason = candidate.decision.reason.leads_to(Reason::by_first_thread);
  if (object.memory != Memory::constant || &candidate != variable.instances.front()) return {};
  return warning(Reason::placed_in_global_memory, object);
}

std::optional<Diagnostic> check_both_sides(const Candidate& candidate) {
  const Object& object = candidate.object();
  if (!object.local || !object.local->also_on_host || object.memory != Memory::device ||
      !object.host.first)
    return std::nullopt;
  const DeviceAccess device = candidate.device_access();
  const bool has_one_writer = (object.host.is_seen_to_write && !device.writes) ||
                              (device.is_seen_to_write && !object.host.may_write);
  if (!device.is_used || !has_one_writer) return std::nullopt;
  const Reason::Kind cause =
      device.is_seen_to_write ? Reason::only_device_writes : Reason::only_host_writes;
  return refusal(Reason::one_on_each_side, object, Reason{cause, *object.host.first});
}

std::optional<Diagnostic> choose_for_shared(Candidate& candidate) {
  if (const std::optional<Reason> cause = against_per_block(candidate)) {
    return refusal(Reason::not_per_block, candidate.object(), *cause);
  }
  candidate.decision.strategy = Strategy::per_block;
  return std::nullopt;
}

}  // namespace cuctor

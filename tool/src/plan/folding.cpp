#include "plan/folding.h"

namespace cuctor {
namespace {

std::optional<Reason::Kind> against_folding(const Candidate& candidate, const Variable& variable,
                                            const PlanOptions& options) {
  const Object& object = candidate.object();
  const HostAccess& host = object.host;
  if (!object.is_immutable) return Reason::not_immutable;
  if (!options.bake) return Reason::may_be_overwritten;
  if (!object.has_internal_linkage && !object.local) return Reason::seen_by_other_files;
  if (variable.declarations.size() > 1) return Reason::is_redeclared;
  if (host.is_symbol || host.is_indirect_symbol || host.is_moved_by_hand)
    return Reason::used_as_symbol;
  const bool is_in_host_function = object.local && object.local->also_on_host;
  if (host.is_handed_out || host.stays_open || is_in_host_function ||
      object.construction.is_kept_unseen || candidate.device_access().is_kept)
    return Reason::address_leaves_sight;
  return std::nullopt;
}

}  // namespace

void fold_constants(Candidates& candidates, const PlanOptions& options) {
  for (Candidate& candidate : candidates) {
    Decision& decision = candidate.decision;
    if (decision.strategy != Strategy::bake) continue;
    const auto cause = against_folding(candidate, candidates.variable_of(candidate), options);
    decision.is_folded = !cause;
    if (cause) decision.not_folded = Reason{*cause};
  }
}

}  // namespace cuctor

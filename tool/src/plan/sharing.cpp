#include "plan/sharing.h"

#include <llvm/ADT/STLExtras.h>

#include "plan/checks.h"

namespace cuctor {

Sharing sharing_of(const Candidate& candidate, const Candidates& candidates,
                   const PlanOptions& options) {
  const Object& object = candidate.object();
  const Decision& decision = candidate.decision;
  Sharing sharing;
  if (!options.has_host_code || object.memory == Memory::shared) return sharing;
  sharing.is_checked = !object.keeps_host_pointers && decision.strategy != Strategy::device &&
                       (object.construction.may_hide_address ||
                        object.construction.is_kept_unseen || object.host.may_hide_address);
  if (object.local || object.memory == Memory::managed) return sharing;

  const HostAccess& host = object.host;
  const DeviceAccess device = candidate.device_access();
  const bool is_on_device = decision.strategy == Strategy::device;
  const bool has_pointers = has_followed_pointer(decision.whole());
  const bool can_change = !object.is_immutable || has_pointers;
  // Other files may do anything with it, and those that are plain C++ tell nobody.
  const bool is_exported = object.is_exported() && options.is_relocatable;
  const bool is_instance = object.is_instance_for_all_files();
  const bool is_named_elsewhere =
      is_exported ||
      (((object.is_inline && !is_instance) || object.unmarked) && !object.has_internal_linkage);

  sharing.is_written_through = has_pointers && (device.writes_owned || is_exported);
  const bool kernels_write =
      (object.memory == Memory::device && !object.is_immutable &&
       (device.writes || is_exported || candidate.written_on_device_by != nullptr)) ||
      sharing.is_written_through;
  sharing.is_used_by_host = host.first || host.is_perhaps_used || host.is_handed_out ||
                            host.stays_open || host.is_moved_by_hand || is_named_elsewhere ||
                            (host.shares_memory && has_pointers);
  sharing.is_written_by_kernels = kernels_write && (sharing.is_used_by_host || is_instance);
  sharing.is_written_by_constructors =
      sharing.is_written_by_kernels && candidate.written_on_device_by != nullptr;
  sharing.is_reached_by_all =
      device.is_kept && (sharing.is_used_by_host || sharing.is_checked || has_pointers);
  sharing.may_be_ahead = kernels_write || is_on_device || !object.is_defined || is_exported ||
                         host.is_symbol || host.is_handed_out || (is_instance && can_change);
  if (object.unmarked) sharing.may_be_ahead = kernels_write;
  if (object.manual) return sharing;

  const bool may_differ = host.may_write || kernels_write || host.is_symbol || is_exported;
  // Other files know nothing of the copy of an unmarked global, and never ask for it.
  const bool is_read_unseen = object.unmarked && is_named_elsewhere && kernels_write;
  const bool is_open =
      is_read_unseen || (host.stays_open && may_differ) || (host.shares_memory && has_pointers);
  // To open a device-built object would start CUDA.
  sharing.stays_open = is_open && !is_on_device;
  sharing.is_always_compared =
      (is_open && is_on_device) || (object.unmarked && object.unmarked->may_start_late) ||
      (can_change && !is_on_device && (is_named_elsewhere || object.construction.is_kept_unseen));
  sharing.is_used_by_host |= sharing.stays_open || sharing.is_always_compared;
  const auto is_kept = [&](const Use* use) {
    return use->kind == Use::Kind::host_keep && (use->may_write || sharing.may_be_ahead);
  };
  sharing.is_compared_at_each_launch =
      sharing.stays_open || sharing.is_always_compared ||
      llvm::any_of(candidates.variable_of(candidate).uses, is_kept);
  return sharing;
}

bool is_announced(const Use& use, const Decision& decision) {
  const Object& object = *decision.object;
  if (object.manual || object.memory == Memory::managed || object.memory == Memory::shared)
    return false;
  return use.may_write || decision.sharing.may_be_ahead;
}

std::optional<Diagnostic> check_host_access(const Candidate& candidate) {
  const Object& object = candidate.object();
  if (candidate.decision.strategy != Strategy::device || object.local) return std::nullopt;
  const auto refuse = [&](Reason::Kind kind, const Place& place) {
    return explain(Diagnostic::Severity::error, {kind, place, object.name},
                   candidate.decision.reason.leads_to(Reason::built_on_device));
  };
  const HostAccess& host = object.host;
  if (host.first && find_address(object.whole()) && !host.ignores_addresses)
    return refuse(Reason::host_cannot_use, *host.first);
  if (host.before_main) return refuse(Reason::used_before_main, *host.before_main);
  if (host.first && host.stays_open) return refuse(Reason::kept_before_main, *host.first);
  return std::nullopt;
}

}  // namespace cuctor

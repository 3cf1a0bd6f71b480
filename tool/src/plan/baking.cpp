#include "plan/baking.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include "plan/contacts.h"

namespace cuctor {

std::optional<Reason> against_baking(const Object& object, const PlanOptions& options) {
  const auto failed = options.failed_bakes.find(object.key);
  if (failed != options.failed_bakes.end()) return failed->second;
  if (object.impurity) return object.impurity;
  if (const auto part = find_address(object.whole())) return part->as(Reason::holds_address);
  if (object.construction.pointer_in_bytes) return object.construction.pointer_in_bytes;
  if (object.destruction) return {{Reason::is_destroyed, object.place}};
  if (object.memory == Memory::managed) return {{Reason::is_managed, object.place}};
  if (object.hides_address) return {{Reason::overloads_address, object.place}};
  if (object.template_arguments) return {{Reason::is_template_instance, object.place}};
  if (object.layout->size > largest_baked_object) {
    return {{Reason::too_large_to_bake, object.place, "", "", largest_baked_object >> 20}};
  }
  return std::nullopt;
}

void bake_uploads(Candidates& candidates, const PlanOptions& options) {
  llvm::SmallVector<Candidate*> uploads;
  const auto keep_upload = [&](Candidate& candidate, const Reason& why) {
    if (candidate.decision.strategy != Strategy::bake) return;
    candidate.decision.strategy = Strategy::upload;
    candidate.decision.not_baked = why;
    uploads.push_back(&candidate);
  };
  for (Candidate& candidate : candidates) {
    if (candidate.decision.strategy == Strategy::upload && !candidate.object().unmarked)
      candidate.decision.strategy = Strategy::bake;
  }

  llvm::DenseMap<const Candidate*, std::vector<Candidate*>> readers;
  for (Candidate& candidate : candidates) {
    if (!candidate.decision.is_rewritten() || candidate.object().unmarked) continue;
    const Object& object = candidate.object();
    if (const auto cause = against_baking(object, options)) keep_upload(candidate, *cause);
    const Sharing& sharing = candidate.decision.sharing;
    const HostAccess& host = object.host;
    if (options.has_host_code &&
        (host.may_write || host.is_moved_by_hand || (host.first && sharing.may_be_ahead)))
      keep_upload(candidate, {Reason::shared_with_host});
    for (const Effects* effects : candidate.host_effects()) {
      const bool may_keep_address =
          effects != &object.construction || has_followed_pointer({object.layout});
      for (const Contact& contact : contacts_of(*effects, candidates)) {
        if (contact.other == &candidate && !may_keep_address) continue;
        const Object& other = contact.other->object();
        readers[contact.other].push_back(&candidate);
        if (contact.writes) {
          keep_upload(candidate, {Reason::may_change_other, {}, other.name});
          keep_upload(*contact.other, {Reason::other_may_change, {}, object.name});
        } else if (may_keep_address) {
          keep_upload(*contact.other, {Reason::other_may_point, {}, object.name});
        } else if ((!contact.other->decision.is_rewritten() || other.unmarked) &&
                   !other.has_value_on_host() && !other.local) {
          keep_upload(candidate, {Reason::uses_changing, {}, other.name});
        }
      }
    }
  }
  while (!uploads.empty()) {
    const Candidate* upload = uploads.pop_back_val();
    for (Candidate* reader : readers.lookup(upload)) {
      keep_upload(*reader, {Reason::uses_unbaked, {}, upload->object().name});
    }
  }
}

}  // namespace cuctor

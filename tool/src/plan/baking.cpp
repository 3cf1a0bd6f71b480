#include "plan/baking.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include "plan/choose_side.h"

namespace cuctor {

std::optional<Note> against_baking(const Candidate& candidate, const PlanOptions& options) {
  const Object& object = candidate.object();
  const auto because = [&](const llvm::Twine& fact) { return Note{object.place, fact.str()}; };
  if (const auto failed = options.failed_bakes.find(object.key);
      failed != options.failed_bakes.end()) {
    return because(failed->second);
  }
  if (object.impurity) return object.impurity;
  if (object.shape->address) return object.shape->address;
  if (object.construction.hidden_pointer) return object.construction.hidden_pointer;
  if (object.destruction) return because("it has a destructor");
  if (object.memory == Memory::managed) return because("it is __managed__");
  if (object.hides_address) return because("its class has an 'operator&'");
  if (object.template_arguments) return because("it is an instance of a variable template");
  if (object.shape->size > largest_baked_object) {
    return because("it is larger than " + llvm::Twine(largest_baked_object >> 20) + " MiB");
  }
  return std::nullopt;
}

void bake_uploads(Candidates& candidates, const Sides& sides, const PlanOptions& options) {
  llvm::SmallVector<Candidate*> uploads;
  const auto keep_upload = [&](Candidate& candidate, const std::string& why) {
    if (candidate.decision.strategy != Strategy::bake) return;
    candidate.decision.strategy = Strategy::upload;
    candidate.decision.reason += "; not baked, as " + why;
    uploads.push_back(&candidate);
  };
  for (Candidate& candidate : candidates) {
    if (candidate.decision.strategy == Strategy::upload)
      candidate.decision.strategy = Strategy::bake;
  }

  llvm::DenseMap<const Candidate*, std::vector<Candidate*>> readers;
  for (Candidate& candidate : candidates) {
    if (!candidate.decision.is_rewritten()) continue;
    const Object& object = candidate.object();
    if (const std::optional<Note> cause = against_baking(candidate, options)) {
      keep_upload(candidate, cause->text);
    }
    const auto is_host_write = [](const Use* use) {
      return use->kind == Use::Kind::host_access && use->may_change;
    };
    if (options.has_host_code &&
        llvm::any_of(candidates.variable_of(candidate).uses, is_host_write)) {
      keep_upload(candidate, "host code may change it");
    }
    for (const Effects* effects : candidate.host_effects()) {
      const bool may_keep_address = effects != &object.construction || object.shape->address;
      for (const Contact& contact : sides.contacts_of(*effects)) {
        if (contact.other == &candidate && !may_keep_address) continue;
        const std::string other = quote(contact.other->object().name);
        readers[contact.other].push_back(&candidate);
        if (contact.writes) {
          keep_upload(candidate, "it may change " + other);
          keep_upload(*contact.other, quote(object.name) + " may change it");
        } else if (contact.takes_address && may_keep_address) {
          keep_upload(*contact.other, quote(object.name) + " may point to it");
        } else if (!contact.other->decision.is_rewritten() && !contact.other->object().is_const) {
          keep_upload(candidate, "it uses " + other + ", which can change");
        }
      }
    }
  }
  while (!uploads.empty()) {
    const Candidate* upload = uploads.pop_back_val();
    const std::string name = quote(upload->object().name);
    for (Candidate* reader : readers.lookup(upload)) {
      keep_upload(*reader, "it uses " + name + ", which is not baked");
    }
  }
}

}  // namespace cuctor

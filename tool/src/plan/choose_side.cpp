#include "plan/choose_side.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "plan/baking.h"
#include "plan/checks.h"
#include "plan/contacts.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;
using Objection = std::optional<Reason>;

/// Kernels cannot write to constant memory, so they build such an object elsewhere.
Objection against_staging(const Candidate& candidate) {
  for (const Object* view : candidate.on_devices) {
    const Effects& effects = view->construction;
    if (const Objection& number = effects.own_address_as_number)
      return number->leads_to(Reason::staged);
    if (effects.address_escapes) return effects.address_escapes->leads_to(Reason::staged);
    for (const Mention& mention : effects.mentions) {
      if (mention.object == view->key)
        return Reason{Reason::names_itself, mention.place}.leads_to(Reason::staged);
    }
  }
  return {};
}

/// The object as the host would build it.
Part as_uploaded(const Object& object) {
  Part whole = object.whole();
  whole.skips_unread = true;
  return whole;
}

Objection against_copying(const Candidate& candidate, const Candidates& candidates) {
  const Object& object = candidate.object();
  const Effects& construction = object.construction;
  const Part whole = as_uploaded(object);
  if (object.memory == Memory::managed) {
    const std::optional<Part> vtable = find_followed(whole, Kind::vtable);
    return vtable ? Objection({Reason::managed_vtable, vtable->type->place, vtable->type->name})
                  : Objection();
  }
  if (Objection hidden = find_hidden_pointer(whole)) return hidden;
  const auto owns_base = [&](const Part& part) {
    return part.type->kind >= Kind::unique &&
           construction.upcasts.count(part.type->element->name) != 0 &&
           !find_followed({part.type->element, "", {}, false, false, true}, Kind::vtable);
  };
  if (const auto owner = find_followed(whole, owns_base))
    return {{Reason::owns_derived_object, object.place, owner->type->element->name}};
  const auto may_lead_to_vtable = [](const Part& part) {
    return part.type->kind == Kind::vtable ||
           (part.type->kind == Kind::pointer && part.type->element->is_dynamic);
  };
  for (const Reason& made : construction.dynamic_classes) {
    if (candidates.unmovable_classes.count(made.subject) != 0 &&
        find_followed(whole, may_lead_to_vtable))
      return made;
  }
  if (construction.allocation && candidate.device_access().frees && has_followed_pointer(whole))
    return {{Reason::freed_on_device, construction.allocation->place}};
  if (const Objection& number = construction.address_as_number)
    return number->leads_to(Reason::wrong_after_upload);
  return {};
}

/// What the host can construct, but the runtime might then have to refuse.
Objection doubt_about_host(const Candidate& candidate, const Candidates& candidates) {
  const Object& object = candidate.object();
  const Effects& construction = object.construction;
  const Part whole = as_uploaded(object);
  if (construction.pointer_in_bytes && !object.keeps_host_pointers)
    return construction.pointer_in_bytes;
  if (!has_followed_pointer(whole)) return {};
  if (construction.unsized_memory) return construction.unsized_memory;
  if (construction.unnamed_function && find_followed(whole, Kind::function))
    return construction.unnamed_function;
  const auto hides_type = [&](const Part& part) {
    return part.type->kind == Kind::pointer && !part.type->element->is_dynamic &&
           (construction.upcasts.count(part.type->element->name) != 0 ||
            find_hidden_pointer({part.type->element}));
  };
  const bool is_doubtful = !candidates.knows_device_code || find_followed(whole, hides_type);
  return is_doubtful ? construction.allocation : Objection();
}

bool differs_on_device(const Effects& on_host, const Effects& on_device) {
  return !llvm::includes(on_host.fingerprints, on_device.fingerprints) ||
         llvm::any_of(on_device.versions, [&](const auto& entry) {
           const auto same = on_host.versions.find(entry.first);
           return same != on_host.versions.end() && !llvm::includes(same->second, entry.second);
         });
}

Objection find_emptied_constructor(const Object& on_host, const Object& on_device) {
  for (const auto& [name, is_empty] : on_device.construction.constructors) {
    const auto same = on_host.construction.constructors.find(name);
    if (is_empty && same != on_host.construction.constructors.end() && !same->second)
      return {{Reason::is_emptied, on_host.place, name}};
  }
  return {};
}

class Sides {
 public:
  Sides(Candidates& candidates, const PlanOptions& options)
      : candidates_(candidates), options_(options) {}

  Objection against_host(const Candidate& candidate) {
    if (!cleared_.insert(&candidate).second) return {};
    Objection objection = find_against_host(candidate);
    if (objection) cleared_.erase(&candidate);
    return objection;
  }

  Objection against_device(const Candidate& candidate) {
    const Object& object = candidate.object();
    if (object.memory == Memory::managed) return {{Reason::managed_needs_host, object.place}};
    if (candidate.on_devices.empty()) return {{Reason::only_host_uses, object.place}};
    if (const auto part = find_container(object.whole())) return part->as(Reason::owns_host_memory);
    const Split& first = candidate.on_devices.front()->split;
    for (const Object* view : candidate.on_devices) {
      if (view->split.obstacle) return view->split.obstacle;
      if (view->construction.lost_write) return view->construction.lost_write;
      if (Objection emptied = find_emptied_constructor(object, *view)) return emptied;
      const bool is_split_alike = llvm::equal(
          view->split.arguments, first.arguments,
          [](const HostArgument& a, const HostArgument& b) { return a.span == b.span; });
      if (view->construction.host_only &&
          (object.template_arguments || !options_.has_host_code || !is_split_alike)) {
        return view->construction.host_only;
      }
      if (view->destruction && view->destruction->host_only) return view->destruction->host_only;
    }
    for (const HostArgument& argument : first.arguments) {
      for (const Reason& made : argument.effects.dynamic_classes) {
        if (candidates_.unmovable_classes.count(made.subject) != 0 &&
            find_address({argument.layout}))
          return made;
      }
      if (argument.effects.address_as_number) return argument.effects.address_as_number;
      if (Objection objection = against_host(argument.effects, candidate)) return objection;
    }
    for (const Contact& contact : device_contacts_of(candidate, candidates_)) {
      const Object& other = contact.other->object();
      if (other.local && contact.reads && contact.other->written_on_host_by != nullptr)
        return {{Reason::uses_static_of_host, contact.place, other.name,
                 contact.other->written_on_host_by->name}};
      // The write may be one that never happens. Where the host could make it, it should.
      if (contact.writes && other.memory == Memory::constant && contact.other != &candidate &&
          !object.construction.device_only) {
        return {{Reason::changes_constant, contact.place, other.name}};
      }
    }
    return object.memory == Memory::constant ? against_staging(candidate) : Objection();
  }

 private:
  Objection find_against_host(const Candidate& candidate) {
    const Object& object = candidate.object();
    if (object.construction.device_only) return object.construction.device_only;
    if (object.destruction && object.destruction->device_only)
      return object.destruction->device_only;
    if (Objection objection = against_copying(candidate, candidates_)) return objection;
    if (llvm::any_of(candidate.on_devices, [&](const Object* view) {
          return differs_on_device(object.construction, view->construction);
        })) {
      return {{Reason::depends_on_architecture, object.place}};
    }
    if (!options_.has_host_code) {
      if (const Objection cause = against_baking(object, options_))
        return cause->leads_to(Reason::not_bakeable);
    }
    return against_host(object.construction, candidate);
  }

  Objection against_host(const Effects& effects, const Candidate& candidate) {
    for (const Contact& contact : contacts_of(effects, candidates_)) {
      const Candidate& other = *contact.other;
      if (&other == &candidate || !contact.reads) continue;
      const Object& object = other.object();
      const auto because = [&](Reason::Kind kind, const Object* third = nullptr) {
        return Reason{kind, contact.place, object.name, third != nullptr ? third->name : ""};
      };
      if (other.decision.strategy == Strategy::device) return because(Reason::uses_device_built);
      if (!options_.has_host_code && (contact.writes || object.memory == Memory::managed))
        return because(Reason::uses_changing_in_module);
      if (other.written_on_device_by != nullptr)
        return because(Reason::uses_changed_on_device, other.written_on_device_by);
      // Each side has its own copy of a function's static.
      if (object.local && contact.writes && other.device_access().is_used)
        return because(Reason::shares_static);
      if (other.is_settled || object.local || object.memory == Memory::managed ||
          !object.is_defined)
        continue;
      if (object.in_toolchain && !object.is_const) return because(Reason::uses_toolkit_variable);
      if (against_host(other)) return because(Reason::uses_device_value);
    }
    return {};
  }

  Candidates& candidates_;
  const PlanOptions& options_;
  /// Those against which nothing was found, or which are being looked at.
  llvm::DenseSet<const Candidate*> cleared_;
};

void note_prerequisites(Candidate& candidate, llvm::ArrayRef<Contact> contacts) {
  for (const Contact& contact : contacts) {
    const Object& other = contact.other->object();
    // The address of a virtual base passes for a constant, but it must wait for its object.
    if (contact.reads && contact.other->rejection) candidate.decision.is_early = false;
    if (contact.other != &candidate && contact.reads && other.template_arguments &&
        !other.is_explicit_specialization) {
      candidate.decision.prerequisites.push_back(&other);
    }
  }
}

/// Also records what the init kernel touches, which later host constructors must leave alone.
void build_on_device(Candidate& candidate, const Reason& reason, Candidates& candidates) {
  Decision& decision = candidate.decision;
  decision.strategy = Strategy::device;
  decision.reason = reason;
  decision.arguments = candidate.on_devices.front()->split.arguments;
  const std::vector<Contact> contacts = device_contacts_of(candidate, candidates);
  note_prerequisites(candidate, contacts);
  decision.has_unseen_inputs = llvm::any_of(
      candidate.on_devices, [](const Object* view) { return view->construction.calls_unseen; });
  llvm::DenseSet<const Candidate*> listed = {&candidate};
  for (const Contact& contact : contacts) {
    const Object* other = &contact.other->object();
    // Generated code can name an unmarked global only at the end of the file.
    decision.has_unseen_inputs |= other->unmarked.has_value();
    if (contact.reads && !other->unmarked && listed.insert(contact.other).second)
      decision.inputs.push_back(other);
    if (contact.writes &&
        (other->memory != Memory::constant || has_followed_pointer(other->whole()))) {
      contact.other->written_on_device_by = &candidate.object();
    }
  }
}

}  // namespace

std::optional<Reason> against_upload(const Candidate& candidate, const Candidates& candidates) {
  return against_copying(candidate, candidates);
}

std::optional<Diagnostic> choose_side(Candidate& candidate, Candidates& candidates,
                                      const PlanOptions& options) {
  const Object& object = candidate.object();
  const std::vector<Contact> contacts = contacts_of(object.construction, candidates);
  if (auto refused = check_layout(candidate)) return refused;
  if (auto refused = check_contacts(object, contacts)) return refused;

  Sides sides(candidates, options);
  const Objection against_host = sides.against_host(candidate);
  Objection preference = doubt_about_host(candidate, candidates);
  if (object.parallel && !object.host.first) preference = {Reason::marked_parallel, object.place};
  // Host code could not use it on the device.
  if (object.host.first && find_address(object.whole())) preference.reset();
  if (const Objection reason = against_host ? against_host : preference) {
    const Objection against_device = sides.against_device(candidate);
    if (!against_device) {
      build_on_device(candidate, *reason, candidates);
      return std::nullopt;
    }
    if (against_host) {
      return refusal(options.has_host_code ? Reason::on_neither_side : Reason::not_in_module,
                     object, {*against_device, *against_host});
    }
    if (object.parallel) candidate.decision.reason = against_device->leads_to(Reason::not_parallel);
  } else if (object.parallel) {
    candidate.decision.reason =
        Reason{Reason::used_by_host, *object.host.first}.leads_to(Reason::not_parallel);
  }
  candidate.decision.strategy = Strategy::upload;
  for (const Contact& contact : contacts) {
    if (contact.writes) contact.other->written_on_host_by = &object;
  }
  note_prerequisites(candidate, contacts);
  return std::nullopt;
}

}  // namespace cuctor

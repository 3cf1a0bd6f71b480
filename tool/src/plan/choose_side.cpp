#include "plan/choose_side.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include "plan/baking.h"

namespace cuctor {
namespace {

bool overlap(const std::set<std::string>& a, const std::set<std::string>& b) {
  return llvm::any_of(a, [&](const std::string& type) { return b.count(type) != 0; });
}

Objection object_to(const Note& cause, const llvm::Twine& consequence = "") {
  return {{cause.place, cause.text + consequence.str()}};
}

/// Kernels cannot write to constant memory, so they build such an object elsewhere.
Objection against_staging(const Candidate& candidate) {
  const Note way_out{{},
                     "the device builds a __constant__ object at another address and then "
                     "copies it; a __device__ object is built in place"};
  for (const Object* view : candidate.on_devices) {
    const Effects& effects = view->construction;
    if (effects.address_as_number) return {*effects.address_as_number, way_out};
    if (effects.address_escapes) return {*effects.address_escapes, way_out};
    for (const Mention& mention : effects.mentions) {
      if (mention.object != view->key) continue;
      return {{mention.place, "its construction names it here"}, way_out};
    }
  }
  return {};
}

}  // namespace

Sides::Sides(Candidates& candidates, const PlanOptions& options)
    : candidates_(candidates), options_(options) {
  has_remote_objects_ = llvm::any_of(candidates, [](const Candidate& candidate) {
    return !candidate.object().is_defined && !candidate.object().in_toolchain;
  });
}

std::vector<Contact> Sides::contacts_of(const Effects& effects) const {
  llvm::MapVector<Candidate*, Contact> contacts;
  const auto add = [&](const Mention& mention, const Place& place, Access access) {
    Candidate* other = candidates_.find(mention.object);
    if (other == nullptr) return;
    Contact& contact = contacts.try_emplace(other, Contact{other, place}).first->second;
    const std::set<std::string>& types = other->object().shape->types;
    contact.takes_address |= access == Access::address;
    contact.reads |= access != Access::address || overlap(effects.loads, types);
    contact.writes |=
        access == Access::write || (access == Access::address && overlap(effects.stores, types));
  };
  for (const Mention& mention : effects.mentions) add(mention, mention.place, mention.access);
  for (size_t i = 0; i < contacts.size(); ++i) {
    const Contact contact = (contacts.begin() + i)->second;
    const Object& holder = contact.other->object();
    if (holder.shape->fields.empty() || !contact.reads) continue;
    if (!has_remote_objects_ && contact.other->decision.is_rewritten()) continue;
    for (const Mention& mention : holder.construction.mentions) {
      add(mention, contact.place, Access::address);
    }
  }
  const auto found = llvm::make_second_range(contacts);
  return {found.begin(), found.end()};
}

std::vector<Contact> Sides::device_contacts_of(const Candidate& candidate) const {
  std::vector<Contact> contacts;
  for (const Object* view : candidate.on_devices) {
    llvm::append_range(contacts, contacts_of(view->construction));
  }
  return contacts;
}

Objection Sides::against_host(const Candidate& candidate) {
  if (!in_question_.insert(&candidate).second) return {};
  const llvm::scope_exit settle([&] { in_question_.erase(&candidate); });

  const Object& object = candidate.object();
  const Effects& construction = object.construction;
  const bool is_copied = object.memory != Memory::managed;
  if (object.shape->vtable) {
    return object_to(*object.shape->vtable, ", so it must be built on the device");
  }
  if (construction.device_only) return object_to(*construction.device_only);
  if (object.destruction && object.destruction->device_only) {
    return object_to(*object.destruction->device_only);
  }
  if (is_copied && object.shape->hidden_pointer) {
    return {*object.shape->hidden_pointer,
            {{}, "mark that member CUCTOR_HOST_POINTER if the device never follows its pointers"}};
  }
  if (is_copied && construction.hidden_pointer && !object.keeps_host_pointers) {
    return {*construction.hidden_pointer,
            {{}, "mark the object CUCTOR_HOST_POINTER if the device never follows it"}};
  }
  for (const std::string& type : object.shape->owned_types) {
    if (!is_copied || construction.upcasts.count(type) == 0) continue;
    return {{object.place,
             "its 'std::unique_ptr<" + type +
                 ">' may own a larger, derived object, of which only the base would be copied"},
            {{}, "own each object through a pointer to its own class"}};
  }
  if (is_copied && construction.address_as_number) {
    return object_to(*construction.address_as_number, ", and would be wrong after an upload");
  }
  if (llvm::any_of(candidate.on_devices, [&](const Object* view) {
        return view->construction.fingerprint != construction.fingerprint;
      })) {
    return {{object.place, "its value depends on __CUDA_ARCH__, so the host's would be wrong"}};
  }
  if (!options_.has_host_code) {
    if (const std::optional<Note> cause = against_baking(candidate, options_)) {
      return {{cause->place, "it cannot be baked, as " + cause->text}};
    }
  }
  return against_host(construction, candidate);
}

Objection Sides::against_host(const Effects& effects, const Candidate& candidate) {
  for (const auto& [other, place, reads, writes, takes_address] : contacts_of(effects)) {
    if (other == &candidate || !reads) continue;
    const Object& object = other->object();
    const auto because = [&, &place = place](const llvm::Twine& fact) -> Objection {
      return {{place, ("it uses " + quote(object.name) + ", " + fact).str()}};
    };
    if (other->decision.strategy == Strategy::device)
      return because("which is built on the device");
    if (!options_.has_host_code && (writes || object.memory == Memory::managed)) {
      return because("which may change, so it cannot be baked");
    }
    if (writes && object.no_init) return because("which is storage alone, and is never uploaded");
    if (other->written_on_device_by != nullptr) {
      return because("which the device changes as it builds " +
                     quote(other->written_on_device_by->name));
    }
    if (writes && other->read_on_device_by != nullptr) {
      return because("whose earlier value the device needs to build " +
                     quote(other->read_on_device_by->name));
    }
    if (other->is_settled || object.memory == Memory::managed || !object.is_defined) continue;
    if (object.in_toolchain && !object.is_const) return because("which has no value on the host");
    if (!against_host(*other).empty()) return because("whose value only the device has");
  }
  return {};
}

Objection Sides::against_device(const Candidate& candidate) {
  const Object& object = candidate.object();
  if (object.memory == Memory::managed) {
    return {{object.place, "every context shares a __managed__ object, so the host must build it"}};
  }
  if (candidate.on_devices.empty()) return {{object.place, "only host code uses it"}};
  const Split& first = candidate.on_devices.front()->split;
  for (const Object* view : candidate.on_devices) {
    if (view->split.obstacle) return object_to(*view->split.obstacle);
    const bool is_split_alike =
        llvm::equal(view->split.arguments, first.arguments,
                    [](const HostArgument& a, const HostArgument& b) { return a.span == b.span; });
    if (view->construction.host_only &&
        (object.template_arguments || !options_.has_host_code || !is_split_alike)) {
      return object_to(*view->construction.host_only);
    }
    if (view->destruction && view->destruction->host_only) {
      return object_to(*view->destruction->host_only);
    }
  }
  if (object.shape->container) return object_to(*object.shape->container);
  for (const HostArgument& argument : first.arguments) {
    if (argument.effects.address_as_number) return object_to(*argument.effects.address_as_number);
    Objection objection = against_host(argument.effects, candidate);
    if (!objection.empty()) return objection;
  }
  for (const Contact& contact : device_contacts_of(candidate)) {
    const Object& other = contact.other->object();
    // A call of a non-const method counts as a write. Where the host could make it, it should.
    if (contact.writes && other.memory == Memory::constant && contact.other != &candidate &&
        !object.construction.device_only) {
      return {{contact.place, "it may change " + quote(other.name) + ", which no kernel can"}};
    }
  }
  return object.memory == Memory::constant ? against_staging(candidate) : Objection();
}

void Sides::note_built_on_device(const Candidate& candidate) {
  has_remote_objects_ = true;
  for (const Contact& contact : device_contacts_of(candidate)) {
    if (contact.reads) contact.other->read_on_device_by = &candidate.object();
    if (contact.writes && contact.other->object().memory != Memory::constant) {
      contact.other->written_on_device_by = &candidate.object();
    }
  }
}

}  // namespace cuctor

#include "plan/contacts.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace cuctor {

std::vector<Contact> contacts_of(const Effects& effects, const Candidates& candidates) {
  llvm::MapVector<Candidate*, Contact> contacts;
  const auto add = [&](const Mention& mention, const Place& place, Access access) {
    Candidate* other = candidates.find(mention.object);
    if (other == nullptr) return;
    Contact& contact = contacts.try_emplace(other, Contact{other, place}).first->second;
    const auto holds_any = [&](const std::set<std::string>& types) {
      const auto is_one = [&](const Part& part) { return types.count(part.type->name) != 0; };
      return find_part(other->object().whole(), is_one).has_value();
    };
    contact.takes_address |= access == Access::address;
    contact.reads |= access != Access::address || holds_any(effects.loads);
    contact.writes |=
        access == Access::write || (access == Access::address && holds_any(effects.stores));
  };
  for (const Mention& mention : effects.mentions) add(mention, mention.place, mention.access);
  for (size_t i = 0; i < contacts.size(); ++i) {
    const Contact contact = (contacts.begin() + i)->second;
    const Object& holder = contact.other->object();
    if (!contact.reads || !has_followed_pointer(holder.whole())) continue;
    if (!candidates.has_remote_objects && contact.other->decision.is_rewritten()) continue;
    for (const Mention& mention : holder.construction.mentions) {
      add(mention, contact.place, Access::address);
    }
  }
  const auto found = llvm::make_second_range(contacts);
  return {found.begin(), found.end()};
}

std::vector<Contact> device_contacts_of(const Candidate& candidate, const Candidates& candidates) {
  std::vector<Contact> contacts;
  for (const Object* view : candidate.on_devices) {
    llvm::append_range(contacts, contacts_of(view->construction, candidates));
  }
  return contacts;
}

}  // namespace cuctor

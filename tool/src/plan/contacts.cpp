#include "plan/contacts.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {

std::vector<Contact> contacts_of(const Effects& effects, const Candidates& candidates) {
  std::vector<Contact> contacts;
  for (const auto& [key, place, reads, writes] : effects.mentions) {
    if (Candidate* other = candidates.find(key)) contacts.push_back({other, place, reads, writes});
  }
  return contacts;
}

std::vector<Contact> device_contacts_of(const Candidate& candidate, const Candidates& candidates) {
  std::vector<Contact> contacts;
  for (const Object* view : candidate.on_devices) {
    llvm::append_range(contacts, contacts_of(view->construction, candidates));
  }
  return contacts;
}

}  // namespace cuctor

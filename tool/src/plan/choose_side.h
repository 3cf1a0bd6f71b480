// Which side can construct an object, given what has been decided for the objects before it.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "plan/candidates.h"

namespace cuctor {

/// Another object that some code names, or can reach through the pointers of one that it names.
struct Contact {
  Candidate* other;
  Place place;
  bool reads = false;
  bool writes = false;
  bool takes_address = false;
};

class Sides {
 public:
  Sides(Candidates& candidates, const PlanOptions& options);

  std::vector<Contact> contacts_of(const Effects& effects) const;
  /// Of the code that constructs the object on the device.
  std::vector<Contact> device_contacts_of(const Candidate& candidate) const;

  Objection against_host(const Candidate& candidate);
  Objection against_device(const Candidate& candidate);

  /// Records what an init kernel touches, which later host constructors must then leave alone.
  void note_built_on_device(const Candidate& candidate);

 private:
  Objection against_host(const Effects& effects, const Candidate& candidate);

  Candidates& candidates_;
  const PlanOptions& options_;
  /// Whether any object is out of the host's reach. Until then, no chain of pointers matters.
  bool has_remote_objects_ = false;
  llvm::DenseSet<const Candidate*> in_question_;
};

}  // namespace cuctor

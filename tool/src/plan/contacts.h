// The other objects that some code touches.
#pragma once

#include <vector>

#include "plan/candidates.h"

namespace cuctor {

/// A `Mention`, with its candidate.
struct Contact {
  Candidate* other;
  Place place;
  bool reads = false;
  bool writes = false;
};

std::vector<Contact> contacts_of(const Effects& effects, const Candidates& candidates);

/// Of the code that constructs the object on the device.
std::vector<Contact> device_contacts_of(const Candidate& candidate, const Candidates& candidates);

}  // namespace cuctor

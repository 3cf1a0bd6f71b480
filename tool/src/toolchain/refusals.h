#pragma once

#include <set>

#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {

/// The lines at which the compiler has refused a device object.
class Refusals {
 public:
  /// Returns whether any was new.
  bool add(llvm::ArrayRef<Place> places) {
    const size_t known = lines_.size();
    for (const Place& place : places) lines_.emplace(resolve(place.file), place.line);
    return lines_.size() != known;
  }

  bool contains(const Place& place) const {
    return !lines_.empty() && lines_.count({resolve(place.file), place.line}) != 0;
  }

 private:
  std::set<std::pair<std::string, unsigned>> lines_;
};

}  // namespace cuctor

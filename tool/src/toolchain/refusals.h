// The lines at which nvcc has refused a device object.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>
#include <utility>

#include "support/diagnostic.h"

namespace cuctor {

class Refusals {
 public:
  /// Adds those in nvcc's messages, and returns whether any was new.
  bool read(llvm::StringRef report);

  bool contains(const Place& place) const;

 private:
  /// Real paths, with line numbers.
  std::set<std::pair<std::string, unsigned>> lines_;
};

}  // namespace cuctor

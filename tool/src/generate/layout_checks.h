// Assertions that let the real compilers judge the layouts that the output relies on. They also
// stop an output that is older than a header. See <cuctor/detail/layout.h>.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <set>
#include <string>

#include "generate/copies.h"
#include "generate/pods.h"

namespace cuctor {

class LayoutChecks {
 public:
  explicit LayoutChecks(const Plan& plan);

  /// Where generated code must be made a friend of a class.
  std::set<Position> friends() const;

  /// For the end of the main source. Each class is compared with its POD.
  std::string write(const Copies& copies, Pods& pods) const;

 private:
  void add(const Part& part, const Object& object, bool follows_pointers);

  /// The user's classes, each with the first object that has it.
  llvm::MapVector<const Layout*, const Object*> classes_;
  std::set<const Layout*> seen_;
};

}  // namespace cuctor

// The tables that tell the runtime what is where in a type. See <cuctor/detail/fields.h>.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include <string>

#include "model/layout.h"

namespace cuctor {

/// They name nothing of the user's, so they go in front of the user's code.
class FieldTables {
 public:
  /// Defines the table for a type unless that is done. The check for hidden addresses must not see
  /// the pointers that are marked as the host's, so with `is_checked` those get no rows.
  std::string name_of(const Part& whole, bool is_checked = false);

  const std::string& text() const { return text_; }

 private:
  std::map<std::tuple<const Layout*, bool, bool, bool>, std::string> names_;
  llvm::StringMap<unsigned> taken_;
  std::string text_;
};

/// Whether a pointer to the type can take its target along.
bool is_copyable_target(const Layout& type);

}  // namespace cuctor

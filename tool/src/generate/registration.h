// The statement that tells the runtime of an object. See <cuctor/detail/object.h>.
#pragma once

#include <string>

#include "generate/field_table.h"
#include "generate/snippets.h"

namespace cuctor {

struct Registration {
  const Decision* decision;
  Names names;
  /// The expressions for the object's type, its storage, its functions and its file.
  std::string type;
  std::string storage;
  std::string init;
  std::string upload;
  std::string file = "__FILE__";
  /// What qualifies those at the end of the source.
  std::string scope;
  bool is_parallel = false;
  /// The addresses of the values that the host passes to its init kernel.
  std::vector<std::string> arguments;
  /// The calls that say what its init kernel reads.
  std::string inputs;

  const Object& object() const { return *decision->object; }
  /// The address of the host's object, with `qualifier` in front of its name.
  std::string host_address(const std::string& qualifier = "") const;
};

Registration registration_of(const Decision& decision, const Names& names);

/// The function that copies an object to its symbol, if it needs one.
std::string upload_definition(const Registration& registration);
std::string register_statement(const Registration& registration, FieldTables& tables);
/// What takes the place of that in an output that does without the runtime.
std::string construction_statement(const Registration& registration);

}  // namespace cuctor

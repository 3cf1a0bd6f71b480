// The classes, functions and kernels that this binary's generated files have listed.
#pragma once

#include <cuctor/detail/code.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

/// What a host vtable pointer says of its object, by the Itanium ABI.
struct DynamicType {
  const std::type_info* type;
  /// Of the vtable pointer, in the whole object.
  std::size_t offset;

  /// None if `vtable` is not one of a loaded binary. Any value is safe to ask about.
  static std::optional<DynamicType> of(Address vtable);

  std::string name() const;
};

/// Whether `word` is the vtable pointer of the counts that `std::make_shared` puts before its
/// object.
bool starts_shared_counts(Address word);

struct CodeList {
  /// The address of its Code.
  const void* owner;
  Unit unit;
  std::vector<Class> classes;
  std::vector<Function> functions;
  std::vector<Kernel> kernels;
};

using CodeLists = std::vector<CodeList>;

/// The entries for a class, with that of `unit` first.
std::vector<const Class*> find_classes(const CodeLists& lists, const std::type_info& type,
                                       Unit unit);

}  // namespace cuctor::detail

// Spots code whose result depends on where its object is. An object is often constructed at one
// address and used at another; the runtime moves the pointers inside it, but nothing else.
#pragma once

#include "analysis/rules/expression_use.h"

namespace cuctor {

struct AddressFacts {
  /// Where `this`, or an address within the object or within a device object, ...
  clang::SourceLocation made_a_number;
  clang::SourceLocation stored_elsewhere;
  clang::SourceLocation passed_on;
  /// Where a pointer parameter, which a caller may have set to such an address, ...
  clang::SourceLocation parameter_made_a_number;
  clang::SourceLocation parameter_stored_elsewhere;
  /// Where a pointer or a vtable is put into bytes of the object that are declared as neither.
  clang::SourceLocation pointer_in_bytes;
};

/// Whether the expression at the end of `ancestry` makes a number that depends on an address.
bool reveals_address(Ancestry ancestry);

/// Adds what the statement at the end of `ancestry` does by itself.
void note_address_facts(Ancestry ancestry, const Unit& unit, AddressFacts& facts);

}  // namespace cuctor

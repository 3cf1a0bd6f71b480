// The device's vtables and function addresses, and the objects that each kernel may reach. See
// <cuctor/detail/code.h>.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>
#include <string>

#include "generate/field_table.h"
#include "plan/plan.h"

namespace cuctor {

/// Where generated code must be made a friend of a class, to call its virtual functions.
std::set<Position> friends_for_calls(const Plan& plan);

/// For the end of the main source. `address_of` names the host's object there.
std::string code_lists(const Plan& plan, FieldTables& tables,
                       llvm::function_ref<std::string(const Object&)> address_of);

}  // namespace cuctor

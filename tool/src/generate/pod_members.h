// Turns a class's members into a row of fields, as a POD needs them.
#pragma once

#include <vector>

#include "generate/pods.h"

namespace cuctor {

/// The fields that hold a class's data, in order, with names that differ. Those that have a layout
/// have no type yet. In a struct they do not overlap: a base or a member whose padding is in use
/// gives way to its own members. In a union the largest is first.
std::vector<PodField> arrange_members(const Layout& type);

/// The last name in a class's, without template arguments, or "unnamed".
std::string short_name_of(const Layout& type);

/// `name`, with a number after it if it has been taken before.
std::string take_name(llvm::StringMap<unsigned>& taken, const std::string& name);

}  // namespace cuctor

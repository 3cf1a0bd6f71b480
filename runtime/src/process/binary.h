// This binary's part in the process: its objects, its contexts, and its Member of the process
// state. Every function takes the process's lock itself, and runs no code of the user's under it.
#pragma once

#include <cuctor/detail/object.h>

#include <cstddef>

#include "process/process_state.h"

namespace cuctor::detail {

/// Identifies this binary to the others.
const Member& this_member();

/// Notes the host twin of a `__constant__` or `__device__` variable that CUDA has just learned of.
void add_symbol(const void* twin, std::size_t size);

/// Notes a `__managed__` variable, whose address CUDA will store at `address`.
void add_managed_symbol(void* const* address, std::size_t size);

bool has_object(const void* storage);
Record* add_object(const v1::Description& object);

/// Returns the object's description. Makes no CUDA call at exit; in dlclose, the first withdrawal
/// finalizes the binary's objects in every context, while their code is still there.
v1::Description withdraw_object(Record* record);

/// Takes the values of the objects added so far, or stops the program.
void end_construction();

}  // namespace cuctor::detail

// This binary's part in the process: its objects, its contexts, and its Member.
// Every function takes the process's lock itself, and runs no code of the user's under it.
#pragma once

#include <mutex>

#include "process/registry.h"

namespace cuctor::detail {

/// Identifies this binary to the others.
const Member& this_member();

/// Holds the process's lock, and gives this binary's objects meanwhile.
class LockedRegistry {
 public:
  Registry* operator->() const;

 private:
  OwnAllocations own_;
  std::lock_guard<ProcessState> lock_{ProcessState::get()};
};

/// CUDA has just learned of it.
void add_symbol(const Symbol& symbol);

/// Null if the storage has an object already.
Record* add_object(const Description& object, Unit unit);

/// After the host constructor, which made the allocations with the serials `constructed`.
void finish_object(Record& record, Range constructed);

/// Reads the allocations of CUDA's that the object's init kernel may use, or stops the program.
void take_cuda_memory_turns_of(Record& record);

/// The adopted variables that an initializer named before CUDA had loaded them.
std::vector<Address> list_named_early();

/// Returns the object's description. Makes no CUDA call at exit; in dlclose, the first withdrawal
/// finalizes the binary's objects in every context, while their code is still there.
Description withdraw_object(Record& record);

/// In dlclose, Clang's code unloads a file's kernels before its objects are withdrawn. This then
/// finalizes in place of the first withdrawal.
void before_unregistering(Module module);

/// Takes the values of a file's objects, or stops the program.
void end_file(Unit unit);

/// Makes an object of the plain device variable at `address`, if that is one.
void adopt(Address address);

/// For cuctor::construct: returns the destructor of the object's present value, if it has one.
Step begin_reconstruction(Address address);
void end_reconstruction(Address address, Step destroy, Range constructed);

/// From CUDA 13 on, <<<>>> launches a handle. For any other `kernel`, the stub is `kernel` itself.
void add_kernel_handle(const void* handle, const void* stub);
/// The process must be locked.
const void* find_stub(const void* kernel);

}  // namespace cuctor::detail

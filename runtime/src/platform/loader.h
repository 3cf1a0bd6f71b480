// What the dynamic loader and the kernel know of this process's memory.
#pragma once

#include <link.h>

#include <optional>

#include "platform/address.h"

namespace cuctor::detail {

/// Calls `visit` with each loaded binary until it returns true. It holds the loader's recursive
/// lock meanwhile.
template <class Visit>
void for_each_binary(Visit visit) {
  const auto call = [](dl_phdr_info* binary, std::size_t, void* data) {
    return (*static_cast<Visit*>(data))(*binary) ? 1 : 0;
  };
  dl_iterate_phdr(call, &visit);
}

/// Code or static data of a loaded binary.
struct Segment {
  Range range;
  bool is_writable;
};

std::optional<Segment> find_segment(Address address);

/// Whether it is in the code or static data of a binary other than the one that asks.
bool is_in_other_binary(Address address);

/// Whether it is in a constant of a loaded binary, also one that the loader had to relocate.
bool is_read_only(Address address);

/// Whether the host could load the word at `address`. Takes a system call.
bool is_readable(Address address);

/// Reads memory that the sanitizers guard, such as the padding between variables. The accesses
/// are volatile so that they do not become calls that a sanitizer checks.
__attribute__((no_sanitize("address", "thread"))) inline Address peek_word(Address address) {
  return *static_cast<const volatile Address*>(pointer_to(address));
}
void peek_bytes(Byte* to, Range from);

/// Whether dlclose is on the stack. Static destructors alone cannot tell that from exit.
bool is_inside_dlclose();

}  // namespace cuctor::detail

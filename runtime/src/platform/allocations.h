// What this binary has from operator new, so that a plain pointer's extent is known. Thread-safe.
#pragma once

#include <cuctor/detail/allocator.h>

#include <cstdint>
#include <optional>

#include "platform/address.h"

namespace cuctor::detail {

struct HostAllocation {
  Range range;
  /// Rises with each allocation, from 1.
  std::uint64_t serial;
  /// Whether it came from `new[]`.
  bool is_array;
};

void start_recording_allocations();

/// Stops, and forgets them. No other thread may be running this binary's code.
void stop_recording_allocations();

std::uint64_t next_allocation_serial();

/// The live allocation that `address` is inside, or else the one that it is the end of.
std::optional<HostAllocation> find_host_allocation(Address address);

/// Whether an allocation that was found earlier may still be read.
bool is_still_allocated(Address begin, std::uint64_t serial);

/// For its lifetime, what this thread allocates is the runtime's own, and is not recorded.
class OwnAllocations {
 public:
  OwnAllocations();
  ~OwnAllocations();
  OwnAllocations(const OwnAllocations&) = delete;
  OwnAllocations& operator=(const OwnAllocations&) = delete;
};

}  // namespace cuctor::detail

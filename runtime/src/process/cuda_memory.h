// Device, managed and pinned memory that a pointer may lead an init kernel to. It cannot be put
// back as it was at the object's turn, so a kernel that would see it changed is not run.
#pragma once

#include <deque>

#include "process/record.h"

namespace cuctor::detail {

/// Lists for `record` the allocations that `read` points to. Reads none of them.
void add_cuda_memory_turns(Record& record, const Record& read);

/// Notes what they hold now.
void take_cuda_memory_turns(Record& record);

/// Before the init kernel: throws a Failure if one has changed.
void check_cuda_memory_turns(const Record& record, cudaStream_t stream);

/// After it: what it wrote becomes part of the turns of `all` objects. Throws a Failure if it wrote
/// anything new on a later run, since C++ would have constructed the object once.
void pass_on_cuda_memory_turns(Record& record, std::deque<Record>& all, cudaStream_t stream);

}  // namespace cuctor::detail

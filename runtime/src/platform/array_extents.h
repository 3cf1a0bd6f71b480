// How many elements a `new[]` made, which a std::unique_ptr<T[]> does not know.
#pragma once

#include <cuctor/detail/fields.h>

#include <cstddef>
#include <optional>

namespace cuctor::detail {

/// Starts to remember this binary's calls of `operator new[]`, on every thread.
void start_recording_arrays();

/// Stops, and forgets them.
void stop_recording_arrays();

/// The length of the recorded array whose first element is at `first`.
std::optional<std::size_t> array_extent(const void* first, const v1::Element& element);

}  // namespace cuctor::detail

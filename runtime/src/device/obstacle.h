#pragma once

namespace cuctor::detail {

/// Why a pointer has no value on the device.
enum class Obstacle : unsigned char {
  none,
  host_memory,
  freed_cuda_memory,
  unreachable_cuda_memory,
  ambiguous_end,
  unlisted_function,
  unlisted_class,
  unknown_length,
  code_of_other_module,
  member_left_to_host,
};

}  // namespace cuctor::detail

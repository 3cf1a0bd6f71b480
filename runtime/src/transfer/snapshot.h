// The values that every context gets: some host-built objects, as they were at one moment.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "transfer/image.h"
#include "transfer/symbols.h"

namespace cuctor::detail {

/// A pointer that leads out of its image, so that each context must work out its value.
struct Relocation {
  enum class Kind : unsigned char {
    unowned,                  ///< To a symbol's twin, or to host memory that no object owns.
    cuda_memory,              ///< Into the allocation with the id `detail`.
    other_heap,               ///< To the offset `detail` in the heap of the snapshot `snapshot`.
    ambiguous,                ///< To where one block ends and one of another snapshot starts.
    function,                 ///< To a host function.
    array_of_unknown_extent,  ///< To what an unrecorded `new[]` returned.
  };

  Address target;
  std::size_t slot;
  Kind kind;
  /// For `cuda_memory`: the target is one past the end of the allocation.
  bool is_end = false;
  std::size_t detail = 0;
  std::size_t snapshot = 0;
};

struct Snapshot {
  Image image;
  /// In order of target.
  std::vector<Relocation> relocations;
};

using Snapshots = std::deque<Snapshot>;

/// Appends a snapshot of `objects`, and relocates pointers between it and the earlier ones. A
/// pointer that cannot be followed is no error until a context needs it. Never loads or starts
/// CUDA.
void take_snapshot(const std::vector<const v1::Description*>& objects, const Symbols& symbols,
                   Snapshots& snapshots);

}  // namespace cuctor::detail

// Finds the large block that a pointer leads into, while an image is still being made.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "blocks.h"

namespace cuctor::detail {

class LargeBlocks {
 public:
  static constexpr std::size_t least_size = std::size_t{16} << 10;

  /// A block but for its first byte, whose address may also be the end of another block.
  struct Interior {
    Range host;
    std::size_t offset;
  };

  void add(const Block& block) {
    const Interior interior{{block.host.begin + 1, block.host.size - 1}, block.offset + 1};
    interiors_.insert(first_from(block.host.begin), interior);
  }

  /// Null if there is none.
  const Interior* holding(Address address) const {
    const auto block = first_from(address);
    return block != interiors_.end() && block->host.contains(address) ? &*block : nullptr;
  }

 private:
  /// The first that does not end at or before `address`.
  std::vector<Interior>::const_iterator first_from(Address address) const {
    return std::partition_point(interiors_.begin(), interiors_.end(),
                                [&](const Interior& block) { return block.host.end() <= address; });
  }

  /// In host order.
  std::vector<Interior> interiors_;
};

}  // namespace cuctor::detail

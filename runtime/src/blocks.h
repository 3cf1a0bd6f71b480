// The allocations of containers that an image holds copies of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "address.h"
#include "buffer.h"

namespace cuctor::detail {

struct Block {
  Range host;
  /// Where its copy is, from the start of the heap.
  std::size_t offset;
  /// The host address of the container's pointer to it.
  Address owner;
};

/// A list that is read from the start. Most blocks are smaller than a Block, and near the one
/// before, so they are kept as steps from that.
class Blocks {
 public:
  bool is_empty() const { return steps_.size() == 0; }

  template <class Iterator>
  void append(Iterator first, Iterator last) {
    steps_.extend_to(steps_.size() + (last - first));
    Step* step = steps_.end() - (last - first);
    Trail trail = trail_;
    for (; first != last; ++first, ++step) {
      const auto [host, offset, owner] = static_cast<const Block&>(*first);
      const Address to_begin = host.begin - trail.begin;
      const Address to_owner = owner - trail.owner;
      const std::size_t to_offset = offset - trail.offset;
      if (fits_int32(to_begin) && fits_int32(to_owner) && (to_offset | host.size) <= largest &&
          to_offset != 0) {
        *step = {static_cast<std::int32_t>(to_begin), static_cast<std::int32_t>(to_owner),
                 static_cast<std::uint16_t>(to_offset), static_cast<std::uint16_t>(host.size)};
        trail.lowest = std::min(trail.lowest, host.begin);
        trail.highest = std::max(trail.highest, host.begin);
      } else {
        keep_whole(*first);
      }
      trail = {host.begin, owner, offset, trail.lowest, trail.highest};
    }
    trail_ = trail;
  }

  /// Calls `visit` with each block in order until it returns false. Returns whether it never did.
  template <class Visit>
  bool all_of(Visit visit) const {
    auto whole = whole_.begin();
    Block block{};
    for (const Step& step : steps_) {
      block = step.offset == 0 ? *whole++
                               : Block{{block.host.begin + step.begin, step.size},
                                       block.offset + step.offset,
                                       block.owner + step.owner};
      if (!visit(block)) return false;
    }
    return true;
  }

  /// Calls `visit(pointer, block)` for each of `pointers`, which are in order of target, that leads
  /// into a block or to its end. There are often millions of blocks and few pointers.
  template <class Pointers, class Visit>
  void match(Pointers& pointers, Visit visit) const {
    if (pointers.empty()) return;
    const Address lowest = pointers.front().target;
    const Address highest = pointers.back().target;
    const auto first_from = [&](Address address) {
      return std::partition_point(pointers.begin(), pointers.end(),
                                  [&](const auto& pointer) { return pointer.target < address; });
    };
    const auto match_block = [&](const Block& block) {
      if (block.host.begin > highest || block.host.end() < lowest) return true;
      auto pointer = first_from(block.host.begin);
      for (; pointer != pointers.end() && pointer->target <= block.host.end(); ++pointer) {
        visit(*pointer, block);
      }
      return true;
    };
    const auto nearest = first_from(trail_.lowest);
    if (nearest != pointers.end() && nearest->target <= trail_.highest + largest) {
      all_of(match_block);
    } else {
      std::for_each(whole_.begin(), whole_.end(), match_block);
    }
  }

  std::vector<Block> to_vector() const {
    std::vector<Block> blocks;
    blocks.reserve(steps_.size());
    all_of([&](const Block& block) {
      blocks.push_back(block);
      return true;
    });
    return blocks;
  }

 private:
  struct Step {
    std::int32_t begin;
    std::int32_t owner;
    /// 0 for a block that is kept whole.
    std::uint16_t offset;
    std::uint16_t size;
  };

  /// The last block, and the bounds of the addresses that steps have led to.
  struct Trail {
    Address begin = 0;
    Address owner = 0;
    std::size_t offset = 0;
    Address lowest = ~Address{0};
    Address highest = 0;
  };

  static constexpr std::size_t largest = UINT16_MAX;

  static bool fits_int32(Address difference) {
    return difference == static_cast<Address>(static_cast<std::int32_t>(difference));
  }

  [[gnu::cold, gnu::noinline]] void keep_whole(const Block& block) { whole_.push_back(block); }

  Buffer<Step> steps_;
  std::vector<Block> whole_;
  Trail trail_;
};

}  // namespace cuctor::detail

// Which pointers of an image lead into its heap, and so must follow it when it moves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "address.h"
#include "buffer.h"

namespace cuctor::detail {

/// A set of slots, with a bit for each aligned word.
class Ties {
 public:
  /// Makes room for the slots in `size` bytes.
  void extend_to(std::size_t size) { groups_.extend_to(size / group_size + 1); }

  /// Adds `Count` adjacent pointers.
  template <std::size_t Count>
  void add(std::size_t slot) {
    const std::size_t bit = slot / word_size % group_words;
    if (slot % word_size == 0 && bit + Count <= group_words) {
      groups_[slot / group_size] |= ((Group{1} << Count) - 1) << bit;
    } else {
      add_series(slot, slot + Count * word_size, word_size);
    }
  }

  /// Adds a pointer every `stride` bytes, from `slot` and before `end`.
  void add_series(std::size_t slot, std::size_t end, std::size_t stride);

  /// Adds `distance` to each of the pointers in `bytes`.
  void shift(unsigned char* bytes, Address distance) const;

 private:
  using Group = std::uint64_t;
  static constexpr std::size_t group_words = 64;
  static constexpr std::size_t group_size = group_words * word_size;

  Buffer<Group> groups_;
  std::vector<std::size_t> unaligned_;
};

}  // namespace cuctor::detail

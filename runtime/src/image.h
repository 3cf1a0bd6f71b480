// A relocatable copy of host-built objects and of everything that their containers own.
#pragma once

#include <cuctor/detail/object.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "address.h"
#include "buffer.h"

namespace cuctor::detail {

/// The bytes are the objects', then the heap's. A slot is the index in them of a pointer.
struct Image {
  struct Root {
    const v1::Description* object;
    /// None for a large object that is all zero, which is not copied.
    std::optional<std::size_t> start;
  };

  /// One allocation of a container.
  struct Block {
    Range host;
    /// Where its copy is, from the start of the heap.
    std::size_t offset;
    /// The host address of the container's pointer to it.
    Address owner;
  };

  /// A pointer that has not been tied to the heap, and what its field says of it.
  struct Loose {
    enum class Kind : unsigned char { data, text, function, array_of_unknown_extent };

    Address target;
    std::size_t slot;
    Kind kind;
    unsigned char char_size;
  };

  std::vector<Root> roots;
  Buffer<unsigned char> bytes;
  std::size_t heap_start = 0;
  std::size_t heap_alignment = 16;
  /// An owner always comes before what it owns.
  Buffer<Block> blocks;
  /// In order of target.
  std::vector<Loose> loose;

  std::size_t heap_size() const { return bytes.size() - heap_start; }
  unsigned char* heap() const { return bytes.begin() + heap_start; }

  /// Adds zero bytes.
  void extend_to(std::size_t size) {
    bytes.extend_to(size);
    tied_words_.extend_to(size / word_size / 64 + 1);
  }

  /// Makes a pointer follow the heap. Only before the first `move_heap`.
  void tie(std::size_t slot, std::size_t heap_offset) {
    store_word(&bytes[slot], heap_offset);
    if (slot % word_size != 0) return tie_unaligned(slot);
    const std::size_t word = slot / word_size;
    tied_words_[word / 64] |= std::uint64_t{1} << (word % 64);
  }

  /// Shifts every tied pointer for a heap at `address`.
  void move_heap(Address address);

  /// Whether every container still holds the block that it held when the image was made.
  bool blocks_are_current() const;

  /// The index of the root whose own bytes hold `slot`, or the number of roots for the heap.
  std::size_t root_at(std::size_t slot) const;

  struct Path {
    const v1::Description* object;
    /// Such as "graph.nodes[3].next".
    std::string text;
  };

  /// Takes time in proportion to the image, so it is for messages only.
  Path path_to(std::size_t slot) const;

 private:
  [[gnu::cold]] void tie_unaligned(std::size_t slot);

  Buffer<std::uint64_t> tied_words_;
  std::vector<std::size_t> unaligned_slots_;
  Address heap_address_ = 0;
};

/// Calls `visit(pointer, block)` wherever one of `pointers`, which are in order of target, leads
/// into a block or to its end. There are often millions of blocks and few pointers, so the blocks
/// need not be in order.
template <class Pointers, class Visit>
void match(Pointers& pointers, const Buffer<Image::Block>& blocks, Visit visit) {
  if (pointers.empty()) return;
  const Address lowest = pointers.front().target;
  const Address highest = pointers.back().target;
  for (const Image::Block& block : blocks) {
    if (block.host.begin > highest || block.host.end() < lowest) continue;
    auto pointer = std::partition_point(pointers.begin(), pointers.end(), [&](const auto& other) {
      return other.target < block.host.begin;
    });
    for (; pointer != pointers.end() && pointer->target <= block.host.end(); ++pointer) {
      visit(*pointer, block);
    }
  }
}

}  // namespace cuctor::detail

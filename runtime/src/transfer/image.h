// A relocatable copy of host-built objects and of everything that their containers own.
#pragma once

#include <cuctor/detail/object.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

/// The allocation of a container.
struct Block {
  Range host;
  /// Where its copy is, from the start of the heap.
  std::size_t offset;
  /// The host address of the container's pointer to it.
  Address owner;
};

/// The bytes are the objects', then the heap's. A slot is the index in them of a pointer.
struct Image {
  struct Root {
    const v1::Description* object;
    /// None for a large object that is all zero, which is not copied.
    std::optional<std::size_t> start;
  };

  /// A pointer that is not known to lead into the heap, and what its field says of it.
  struct Loose {
    enum class Kind : unsigned char { data, text, function, array_of_unknown_extent };

    Address target;
    std::size_t slot;
    Kind kind;
    unsigned char char_size;
  };

  std::vector<Root> roots;
  std::vector<unsigned char> bytes;
  std::size_t heap_start = 0;
  std::size_t heap_alignment = 16;
  /// An owner always comes before what it owns.
  std::vector<Block> blocks;
  /// The slots of the pointers that lead into the heap.
  std::vector<std::size_t> heap_pointers;
  /// In order of target.
  std::vector<Loose> loose;

  std::size_t heap_size() const { return bytes.size() - heap_start; }
  unsigned char* heap() { return bytes.data() + heap_start; }
  const unsigned char* heap() const { return bytes.data() + heap_start; }

  /// Adds zero bytes.
  void extend_to(std::size_t size) { bytes.resize(std::max(size, bytes.size())); }

  /// Only before the first `move_heap`.
  void point_into_heap(std::size_t slot, std::size_t heap_offset) {
    store_word(&bytes[slot], heap_offset);
    heap_pointers.push_back(slot);
  }

  /// Calls `visit(pointer, block)` for each of `pointers`, which are in order of target, that leads
  /// into a block or to its end.
  template <class Pointers, class Visit>
  void match_blocks(Pointers& pointers, Visit visit) const {
    for (const Block& block : blocks) {
      auto pointer = std::partition_point(pointers.begin(), pointers.end(), [&](const auto& each) {
        return each.target < block.host.begin;
      });
      for (; pointer != pointers.end() && block.host.reaches(pointer->target); ++pointer) {
        visit(*pointer, block);
      }
    }
  }

  /// Shifts the pointers into the heap, for a heap at `address`.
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
  Address heap_address_ = 0;
};

}  // namespace cuctor::detail

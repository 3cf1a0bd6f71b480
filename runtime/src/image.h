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
#include "blocks.h"
#include "buffer.h"
#include "ties.h"

namespace cuctor::detail {

/// The bytes are the objects', then the heap's. A slot is the index in them of a pointer.
struct Image {
  struct Root {
    const v1::Description* object;
    /// None for a large object that is all zero, which is not copied.
    std::optional<std::size_t> start;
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
  Blocks blocks;
  Ties ties;
  /// In order of target.
  std::vector<Loose> loose;

  std::size_t heap_size() const { return bytes.size() - heap_start; }
  unsigned char* heap() const { return bytes.begin() + heap_start; }

  /// Adds zero bytes.
  void extend_to(std::size_t size) {
    bytes.extend_to(size);
    ties.extend_to(size);
  }

  /// Makes a pointer follow the heap for each offset: the one at `slot`, and those next to it. Only
  /// before the first `move_heap`.
  template <class... Offsets>
  [[gnu::always_inline]] void tie(std::size_t slot, Offsets... heap_offsets) {
    unsigned char* at = &bytes[slot];
    ((store_word(at, heap_offsets), at += word_size), ...);
    ties.add<sizeof...(Offsets)>(slot);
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
  Address heap_address_ = 0;
};

}  // namespace cuctor::detail

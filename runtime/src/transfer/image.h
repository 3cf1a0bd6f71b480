// A copy of an object and of all that it owns, in which pointers keep their host values.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "transfer/block.h"
#include "transfer/ranges.h"

namespace cuctor::detail {

/// Zeroed memory, whose pages cost nothing until they are written.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::size_t size);

  Byte* data() const { return data_.get(); }

  /// Copies to memory that is still zero. Leaves out the pages that would stay so.
  void fill(std::size_t offset, const Byte* from, std::size_t size) const;

 private:
  struct Free {
    void operator()(Byte* data) const { std::free(data); }
  };
  std::unique_ptr<Byte, Free> data_;
};

bool is_zero(const Byte* bytes, std::size_t size);

struct Image {
  /// A pointer that is not known to lead into the image.
  struct Outward {
    Address slot;
    Address target;
    bool is_container;
  };

  struct Position {
    /// Of the block on the host.
    Address end;
    std::size_t index;
  };

  /// The object comes first, and a container before what it owns.
  std::vector<Block> blocks;
  /// In order of address.
  std::vector<Position> order;
  Bytes bytes;
  std::size_t size = 0;
  std::vector<Outward> outward;
  bool has_followed = false;
  /// Whether it has followed a pointer into memory that the object's constructor did not allocate,
  /// and to which the host may therefore have other pointers.
  bool has_borrowed = false;
  /// For a device-built object: the addresses that the host has written. The rest mean nothing.
  Ranges written;

  const Block& root() const { return blocks.front(); }

  /// Sets `order`.
  void sort();

  /// The block that `address` is inside, or else the one that it is the end of, or null.
  const Block* find(Address address) const;

  /// Calls `visit(block, offsets)` for each part of `range` that has a value in a block.
  template <class Visit>
  void for_each_part(Range range, Visit visit) const {
    for (auto each = first_ending_after(range.begin); each != order.end(); ++each) {
      const Block& block = blocks[each->index];
      if (block.host.begin >= range.end()) break;
      const Address begin = std::max(range.begin, block.host.begin);
      const Address end = std::min(range.end(), block.host.begin + block.size);
      if (begin < end) visit(block, Range{begin - block.host.begin, end - begin});
    }
  }

  /// Such as "graph.nodes[3].next", for the field at `slot` in the object called `name`.
  std::string path_to(const char* name, Address slot) const;

 private:
  std::vector<Position>::const_iterator first_ending_after(Address address) const;

  /// Where in `order` the last search ended. The next most often ends beside it.
  mutable std::size_t recent_ = 0;
};

}  // namespace cuctor::detail

#include "deep_copy.h"

#include <cstring>
#include <deque>
#include <iterator>

#include "array_extents.h"

namespace cuctor::detail {
namespace {

using v1::Description;
using v1::Element;
using v1::Field;
using Block = Image::Block;
using Loose = Image::Loose;

/// What malloc guarantees, and so what code that reads floats as float4 relies on.
constexpr std::size_t allocation_alignment = 16;
/// Larger than the constant bank, so only `__device__` objects are ever left out as all zero.
constexpr std::size_t large_object = (std::size_t{64} << 10) + 1;
constexpr std::size_t large_block = std::size_t{16} << 10;
constexpr int deepest_recursion = 16;

bool is_large_and_zero(const Description& object) {
  const auto* bytes = static_cast<const unsigned char*>(object.storage);
  return object.size >= large_object && bytes[0] == 0 &&
         std::memcmp(bytes, bytes + 1, object.size - 1) == 0;
}

/// The first of `blocks`, which are in host order, that does not end at or before `address`.
std::vector<Block>::const_iterator find_block(const std::vector<Block>& blocks, Address address) {
  return std::partition_point(blocks.begin(), blocks.end(),
                              [&](const Block& block) { return block.host.end() <= address; });
}

/// A place in host memory, and the index of its copy in the image.
struct Cursor {
  Address host;
  std::size_t slot;

  Cursor operator+(std::size_t offset) const { return {host + offset, slot + offset}; }
  Address word(std::size_t index = 0) const { return load_word(host + index * word_size); }
};

class Walk {
 public:
  /// Blocks go where `plan` says, or one after another if it is empty.
  explicit Walk(std::vector<Block> plan = {}) : plan_(std::move(plan)) {}

  Image copy(const std::vector<const Description*>& objects) && {
    for (const Description* object : objects) add_root(*object);
    image_.heap_start = image_.bytes.size();
    for (const Image::Root& root : image_.roots) {
      table_ = root.object->fields;
      if (table_ == nullptr || !root.start) continue;
      scan({address_of(root.object->storage), *root.start}, 0, 0);
      for (; !queue_.empty(); queue_.pop_front()) scan_elements(queue_.front(), 0);
    }
    std::sort(image_.loose.begin(), image_.loose.end(),
              [](const Loose& a, const Loose& b) { return a.target < b.target; });
    return std::move(image_);
  }

 private:
  struct Elements {
    Cursor first;
    std::size_t size;
    const Element* element;
  };

  void add_root(const Description& object) {
    if (is_large_and_zero(object)) return image_.roots.push_back({&object, std::nullopt});
    const std::size_t start = image_.bytes.size();
    image_.bytes.extend_to(align_up(start + object.size, word_size));
    std::memcpy(&image_.bytes[start], object.storage, object.size);
    image_.roots.push_back({&object, start});
  }

  void scan_elements(const Elements elements, int depth) {
    const int row = elements.element->first_row;
    const std::size_t stride = elements.element->size;
    if (row == v1::plain) return;
    for (std::size_t offset = 0; offset < elements.size; offset += stride) {
      scan(elements.first + offset, row, depth);
    }
  }

  void scan(Cursor start, int row, int depth) {
    for (const Field* field = table_ + row; field->kind != Field::Kind::end; ++field) {
      const Cursor at = start + field->offset;
      const Element& element = field->element;
      if (field->kind == Field::Kind::array) {
        scan_elements({at, field->count * element.size, &element}, depth);
      } else if (at.word() != 0) {
        visit(at, *field, depth);
      }
    }
  }

  void visit(Cursor at, const Field& field, int depth) {
    const Element& element = field.element;
    switch (field.kind) {
      case Field::Kind::pointer:
        return add_pointer(at, Loose::Kind::data, 0);
      case Field::Kind::text:
        return add_pointer(at, Loose::Kind::text, element.size);
      case Field::Kind::function:
        return add_loose(at, Loose::Kind::function, 0);
      case Field::Kind::vector:
        return add_vector(at, element, at.word(1), 2, depth);
      case Field::Kind::bit_vector: {
        const bool ends_inside_word = static_cast<unsigned>(at.word(3)) != 0;
        return add_vector(at, element, at.word(2) + (ends_inside_word ? element.size : 0), 4,
                          depth);
      }
      case Field::Kind::string:
        return add_string(at, element);
      case Field::Kind::unique:
        add_block(at, element, element.size, element.size, depth);
        return;
      case Field::Kind::unique_array:
        return add_array(at, element, depth);
      case Field::Kind::array:
      case Field::Kind::end:
        return;
    }
  }

  /// The pointer past the capacity is word `last`, and the pointer to the end is halfway there.
  void add_vector(Cursor at, const Element& element, Address used_end, std::size_t last,
                  int depth) {
    const Address begin = at.word();
    const std::size_t offset =
        add_block(at, element, at.word(last) - begin, used_end - begin, depth);
    image_.tie(at.slot + last / 2 * word_size, offset + (at.word(last / 2) - begin));
    image_.tie(at.slot + last * word_size, offset + (at.word(last) - begin));
  }

  void add_string(Cursor at, const Element& element) {
    const Cursor short_text = at + 2 * word_size;
    if (at.word() != short_text.host) {
      add_block(at, element, (at.word(2) + 1) * element.size, (at.word(1) + 1) * element.size, 0);
    } else if (at.slot >= image_.heap_start) {
      image_.tie(at.slot, short_text.slot - image_.heap_start);
    } else {
      add_loose(at, Loose::Kind::data, 0);
    }
  }

  void add_array(Cursor at, const Element& element, int depth) {
    const std::optional<std::size_t> count = array_extent(pointer_to(at.word()), element);
    if (!count) return add_loose(at, Loose::Kind::array_of_unknown_extent, 0);
    add_block(at, element, *count * element.size, *count * element.size, depth);
  }

  /// Copies the allocation that the pointer at `owner` holds, and returns its offset in the heap.
  std::size_t add_block(Cursor owner, const Element& element, std::size_t size, std::size_t used,
                        int depth) {
    const Range host{owner.word(), size};
    const Block block{host, place(host, element.alignment), owner.host};
    const Cursor first{host.begin, image_.heap_start + block.offset};
    image_.bytes.extend_to(first.slot + std::max<std::size_t>(size, 1));
    std::memcpy(&image_.bytes[first.slot], pointer_to(host.begin), used);
    image_.blocks.push_back(block);
    image_.tie(owner.slot, block.offset);

    // A large block waits until its siblings are placed, since it may well point into them.
    if (size >= large_block) large_.insert(find_block(large_, host.begin), block);
    if (size >= large_block || depth == deepest_recursion) {
      queue_.push_back({first, used, &element});
    } else {
      scan_elements({first, used, &element}, depth + 1);
    }
    return block.offset;
  }

  std::size_t place(Range host, std::size_t alignment) {
    image_.heap_alignment = std::max(image_.heap_alignment, alignment);
    if (!plan_.empty()) {
      return std::partition_point(plan_.begin(), plan_.end(),
                                  [&](const Block& block) { return block.host.begin < host.begin; })
          ->offset;
    }
    const std::size_t least = host.size < allocation_alignment ? word_size : allocation_alignment;
    return align_up(image_.heap_size(), std::max(alignment, least));
  }

  /// Most pointers lead strictly inside a large block, which settles them at once.
  void add_pointer(Cursor at, Loose::Kind kind, std::size_t char_size) {
    const Address target = at.word();
    if (!is_inside(recent_, target)) {
      const auto block = find_block(large_, target);
      if (block == large_.end() || !is_inside(*block, target)) {
        return add_loose(at, kind, char_size);
      }
      recent_ = *block;
    }
    image_.tie(at.slot, recent_.offset + (target - recent_.host.begin));
  }

  static bool is_inside(const Block& block, Address address) {
    return block.host.contains(address) && address != block.host.begin;
  }

  void add_loose(Cursor at, Loose::Kind kind, std::size_t char_size) {
    image_.loose.push_back({at.word(), at.slot, kind, static_cast<unsigned char>(char_size)});
  }

  Image image_;
  const Field* table_ = nullptr;
  std::deque<Elements> queue_;
  /// Both in host order.
  std::vector<Block> plan_;
  std::vector<Block> large_;
  Block recent_{};
};

/// Ties the loose pointers that lead into blocks. Fails, changing nothing, if one is both the end
/// of a block and the start of another, and the two are apart in the heap.
bool tie_to_blocks(Image& image, std::vector<Loose>& ends) {
  struct Claim {
    std::optional<std::size_t> offset;
    bool is_inside = false;
  };
  std::vector<Claim> claims(image.loose.size());
  bool agreed = true;
  match(image.loose, image.blocks, [&](const Loose& pointer, const Block& block) {
    if (pointer.kind != Loose::Kind::data && pointer.kind != Loose::Kind::text) return;
    Claim& claim = claims[&pointer - image.loose.data()];
    const std::size_t offset = block.offset + (pointer.target - block.host.begin);
    agreed = agreed && claim.offset.value_or(offset) == offset;
    claim = {offset, claim.is_inside || block.host.contains(pointer.target)};
  });
  if (!agreed) return false;

  std::vector<Loose> rest;
  for (std::size_t i = 0; i != claims.size(); ++i) {
    const Loose& pointer = image.loose[i];
    if (const auto& [offset, is_inside] = claims[i]; offset) {
      image.tie(pointer.slot, *offset);
      if (!is_inside) ends.push_back(pointer);
    } else {
      rest.push_back(pointer);
    }
  }
  image.loose = std::move(rest);
  return true;
}

/// A layout in which blocks that touch on the host touch in the heap too.
std::vector<Block> plan_in_host_order(const Image& image) {
  std::vector<Block> plan(image.blocks.begin(), image.blocks.end());
  std::sort(plan.begin(), plan.end(),
            [](const Block& a, const Block& b) { return a.host.begin < b.host.begin; });
  std::size_t size = 0;
  for (Block& block : plan) {
    block.offset = align_like(size, block.host.begin, image.heap_alignment);
    size = block.offset + block.host.size;
  }
  return plan;
}

}  // namespace

Image deep_copy(const std::vector<const Description*>& objects, std::vector<Loose>& ends) {
  Image image = Walk().copy(objects);
  if (tie_to_blocks(image, ends)) return image;
  // Only allocators that leave no gap between allocations, such as jemalloc, get here.
  image = Walk(plan_in_host_order(image)).copy(objects);
  tie_to_blocks(image, ends);
  return image;
}

}  // namespace cuctor::detail

#include "deep_copy.h"

#include <cstring>
#include <deque>

#include "containers.h"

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

/// A place every `stride` bytes, in the `size` bytes from `host`, whose copy starts at `slot`.
struct Series {
  Address host;
  std::size_t slot;
  std::size_t size;
  std::size_t stride;
};

class Walk {
 public:
  /// Blocks go where `plan` says, or one after another if it is empty.
  explicit Walk(std::vector<Block> plan = {}) : plan_(std::move(plan)) {}

  Image copy(const std::vector<const Description*>& objects) && {
    for (const Description* object : objects) add_root(*object);
    image_.heap_start = image_.bytes.size();
    for (const auto& [object, start] : image_.roots) {
      table_ = object->fields;
      if (table_ == nullptr || !start) continue;
      scan({address_of(object->storage), *start, object->size, object->size}, 0, 0);
      for (; !queue_.empty(); queue_.pop_front()) copy_in_pieces(queue_.front());
    }
    std::sort(image_.loose.begin(), image_.loose.end(),
              [](const Loose& a, const Loose& b) { return a.target < b.target; });
    return std::move(image_);
  }

 private:
  struct Waiting {
    Series elements;
    int row;
  };

  void add_root(const Description& object) {
    if (is_large_and_zero(object)) return image_.roots.push_back({&object, std::nullopt});
    const std::size_t start = image_.bytes.size();
    image_.extend_to(align_up(start + object.size, word_size));
    std::memcpy(&image_.bytes[start], object.storage, object.size);
    image_.roots.push_back({&object, start});
  }

  /// Each piece is still in the cache when it is scanned.
  void copy_in_pieces(const Waiting& block) {
    const auto [host, slot, size, stride] = block.elements;
    const std::size_t piece = (large_block / stride + 1) * stride;
    for (std::size_t done = 0; done < size; done += piece) {
      copy({host + done, slot + done, std::min(piece, size - done), stride}, block.row, 0);
    }
  }

  [[gnu::always_inline]] void copy(const Series& elements, int row, int depth) {
    std::memcpy(&image_.bytes[elements.slot], pointer_to(elements.host), elements.size);
    if (row == v1::plain) return;
    // A million small arrays of pointers are how most graphs are held.
    if (const Field& field = table_[row];
        field.kind == Field::Kind::pointer && elements.stride == word_size) {
      return add_pointers(elements, field);
    }
    scan(elements, row, depth);
  }

  /// Takes a field at a time, across all the elements, to keep the inner loops simple.
  void scan(const Series& elements, int row, int depth) {
    if (row == v1::plain) return;
    for (const Field* field = table_ + row; field->kind != Field::Kind::end; ++field) {
      const Series fields{elements.host + field->offset, elements.slot + field->offset,
                          elements.size, elements.stride};
      if (field->kind == Field::Kind::pointer || field->kind == Field::Kind::text) {
        add_pointers(fields, *field);
      } else if (field->kind == Field::Kind::vector) {
        add_vectors(fields, field->element, depth);
      } else {
        add_others(fields, *field, depth);
      }
    }
  }

  /// Most pointers lead strictly inside the same large block as the one before.
  [[gnu::always_inline]] void add_pointers(const Series& pointers, const Field& field) {
    const auto [host, slot, size, stride] = pointers;
    for (std::size_t done = 0; done < size; done += stride) {
      const Address target = load_word(host + done);
      if (target == 0) continue;
      if (is_inside(recent_, target) || find_large_block(target)) {
        image_.tie(slot + done, recent_.offset + (target - recent_.host.begin));
      } else if (field.kind == Field::Kind::text) {
        add_loose(target, slot + done, Loose::Kind::text, field.element.size);
      } else {
        add_loose(target, slot + done, Loose::Kind::data);
      }
    }
  }

  /// The commonest container gets a loop in which its kind is a constant.
  void add_vectors(const Series& vectors, const Element element, int depth) {
    const auto [host, slot, size, stride] = vectors;
    for (std::size_t done = 0; done < size; done += stride) {
      if (load_word(host + done) == 0) continue;
      add_owner(host + done, slot + done, Field::Kind::vector, element, depth);
    }
  }

  void add_others(const Series& fields, const Field& field, int depth) {
    const Element element = field.element;
    for (std::size_t done = 0; done < fields.size; done += fields.stride) {
      const Address host = fields.host + done;
      const std::size_t slot = fields.slot + done;
      if (field.kind == Field::Kind::array) {
        scan({host, slot, field.count * element.size, element.size}, element.first_row, depth);
      } else if (load_word(host) != 0) {
        add_owner(host, slot, field.kind, element, depth);
      }
    }
  }

  [[gnu::always_inline]] void add_owner(Address host, std::size_t slot, Field::Kind kind,
                                        const Element& element, int depth) {
    const Address begin = load_word(host);
    if (kind == Field::Kind::function) return add_loose(begin, slot, Loose::Kind::function);
    if (kind == Field::Kind::string && begin == host + 2 * word_size) {
      // A short string is inside the container itself.
      if (slot < image_.heap_start) return add_loose(begin, slot, Loose::Kind::data);
      return image_.tie(slot, slot + 2 * word_size - image_.heap_start);
    }
    const std::optional<Extent> extent = find_extent(host, kind, element);
    if (!extent) return add_loose(begin, slot, Loose::Kind::array_of_unknown_extent);

    const std::size_t offset = place({begin, extent->size}, element.alignment);
    image_.extend_to(image_.heap_start + offset + std::max<std::size_t>(extent->size, 1));
    image_.blocks.push_back({{begin, extent->size}, offset, host});
    for_each_container_word(kind, [&](std::size_t word) {
      image_.tie(slot + word * word_size, offset + (word_at(host, word) - begin));
    });

    const Series elements{begin, image_.heap_start + offset, extent->used, element.size};
    const bool is_large = extent->size >= large_block;
    if (is_large) large_.insert(find_block(large_, begin), image_.blocks.end()[-1]);
    // A large block waits until its siblings are placed, since it may well point into them.
    if (is_large || depth == deepest_recursion) {
      queue_.push_back({elements, element.first_row});
    } else {
      copy(elements, element.first_row, depth + 1);
    }
  }

  std::size_t place(Range host, std::size_t alignment) {
    image_.heap_alignment = std::max(image_.heap_alignment, alignment);
    if (!plan_.empty()) {
      const auto is_before = [&](const Block& block) { return block.host.begin < host.begin; };
      return std::partition_point(plan_.begin(), plan_.end(), is_before)->offset;
    }
    const std::size_t least = host.size < allocation_alignment ? word_size : allocation_alignment;
    return align_up(image_.heap_size(), std::max(alignment, least));
  }

  static bool is_inside(const Block& block, Address address) {
    return block.host.contains(address) && address != block.host.begin;
  }

  bool find_large_block(Address address) {
    const auto block = find_block(large_, address);
    if (block == large_.end() || !is_inside(*block, address)) return false;
    recent_ = *block;
    return true;
  }

  void add_loose(Address target, std::size_t slot, Loose::Kind kind, std::size_t char_size = 0) {
    image_.loose.push_back({target, slot, kind, static_cast<unsigned char>(char_size)});
  }

  Image image_;
  const Field* table_ = nullptr;
  std::deque<Waiting> queue_;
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

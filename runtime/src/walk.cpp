// Most containers hold too few elements to repay a look at their type's fields. So the walk takes
// a batch of them at a time, and each step is a simple loop over the batch.

#include "walk.h"

#include <array>
#include <cstring>
#include <deque>

#include "containers.h"
#include "large_blocks.h"

namespace cuctor::detail {
namespace {

using v1::Description;
using v1::Element;
using v1::Field;
using Loose = Image::Loose;

/// What malloc guarantees, and so what code that reads floats as float4 relies on.
constexpr std::size_t allocation_alignment = 16;
/// Larger than the constant bank, so only `__device__` objects are ever left out as all zero.
constexpr std::size_t large_object = (std::size_t{64} << 10) + 1;
constexpr std::size_t piece_size = 768;
constexpr std::size_t batch_size = 64;
/// Each level takes about 5 kB of stack.
constexpr int deepest_recursion = 8;

template <class T>
struct Slice {
  T* first;
  T* last;

  T* begin() const { return first; }
  T* end() const { return last; }
};

/// The elements in the `size` bytes from `host`, whose copy starts at `slot`.
struct Span {
  Address host;
  std::size_t slot;
  std::size_t size;
};

/// Spans of one type of element, which `depth` containers lead to.
struct Batch {
  Slice<const Span> spans;
  Element element;
  int depth;

  static Batch of(const Span& span, const Element& element, int depth = 0) {
    return {{&span, &span + 1}, element, depth};
  }

  /// Calls `visit(host, slot)` with the place of `field` in each element.
  template <class Visit>
  [[gnu::always_inline]] void for_each(const Field& field, Visit visit) const {
    const std::size_t offset = field.offset;
    const std::size_t stride = element.size;
    for (const auto [host, slot, size] : spans) {
      for (std::size_t at = offset; at < size; at += stride) visit(host + at, slot + at);
    }
  }
};

/// A block, where the copy of its container is, and how many of its bytes hold elements.
struct Owned : Block {
  std::size_t owner_slot;
  std::size_t used;
};

bool is_large_and_zero(const Description& object) {
  const auto* bytes = static_cast<const unsigned char*>(object.storage);
  return object.size >= large_object && bytes[0] == 0 &&
         std::memcmp(bytes, bytes + 1, object.size - 1) == 0;
}

class Walk {
 public:
  explicit Walk(const std::vector<Block>& plan) : plan_(plan) {}

  Image copy(const std::vector<const Description*>& objects) && {
    for (const Description* object : objects) add_root(*object);
    image_.heap_start = image_.bytes.size();
    for (const auto& [object, start] : image_.roots) {
      table_ = object->fields;
      if (table_ == nullptr || !start) continue;
      scan(Batch::of({address_of(object->storage), *start, object->size}, {object->size, 1, 0}));
      for (; !queue_.empty(); queue_.pop_front()) copy_in_pieces(queue_.front());
    }
    std::sort(image_.loose.begin(), image_.loose.end(),
              [](const Loose& a, const Loose& b) { return a.target < b.target; });
    return std::move(image_);
  }

 private:
  struct Waiting {
    Span span;
    Element element;
  };

  void add_root(const Description& object) {
    if (is_large_and_zero(object)) return image_.roots.push_back({&object, std::nullopt});
    const std::size_t start = image_.bytes.size();
    image_.extend_to(align_up(start + object.size, word_size));
    std::memcpy(&image_.bytes[start], object.storage, object.size);
    image_.roots.push_back({&object, start});
  }

  /// Each piece is still in the cache when it is scanned, and the next ones arrive meanwhile.
  void copy_in_pieces(const Waiting& block) {
    const auto& [whole, element] = block;
    if (element.first_row == v1::plain) return copy(Batch::of(whole, element));
    const std::size_t step = std::max(piece_size / element.size, std::size_t{1}) * element.size;
    for (std::size_t done = 0; done < whole.size; done += step) {
      const Span piece{whole.host + done, whole.slot + done, std::min(step, whole.size - done)};
      if (done + prefetch_distance < whole.size) {
        prefetch({piece.host + prefetch_distance, piece.size});
        prefetch({address_of(&image_.bytes[piece.slot]) + prefetch_distance, piece.size});
      }
      copy(Batch::of(piece, element));
    }
  }

  void copy(const Batch& batch) {
    unsigned char* const bytes = image_.bytes.begin();
    for (const auto [host, slot, size] : batch.spans) {
      if (word_size <= size && size <= 2 * word_size) {
        store_word(bytes + slot, load_word(host));
        store_word(bytes + slot + size - word_size, load_word(host + size - word_size));
      } else {
        std::memcpy(bytes + slot, pointer_to(host), size);
      }
    }
    scan(batch);
  }

  void scan(const Batch& batch) {
    if (batch.element.first_row == v1::plain) return;
    for (const Field* field = table_ + batch.element.first_row; field->kind != Field::Kind::end;
         ++field) {
      if (field->kind == Field::Kind::pointer || field->kind == Field::Kind::text) {
        add_pointers(batch, *field);
      } else if (field->kind == Field::Kind::array) {
        const std::size_t size = field->count * field->element.size;
        batch.for_each(*field, [&](Address host, std::size_t slot) {
          scan(Batch::of({host, slot, size}, field->element, batch.depth));
        });
      } else if (field->kind == Field::Kind::vector) {
        // The commonest container gets loops in which its kind is a constant.
        add_owners(batch, *field, std::integral_constant<Field::Kind, Field::Kind::vector>());
      } else {
        add_owners(batch, *field, field->kind);
      }
    }
  }

  /// Spans whose copies touch are taken as one.
  void add_pointers(const Batch& batch, const Field& field) {
    for (const Span* span = batch.spans.begin(); span != batch.spans.end();) {
      const std::size_t start = span->slot;
      std::size_t end = start;
      for (; span != batch.spans.end() && span->slot == end; ++span) end += span->size;
      add_pointers(start + field.offset, end, batch.element.size, field);
    }
  }

  void add_pointers(std::size_t slot, std::size_t end, std::size_t stride, const Field& field) {
    const Loose::Kind kind =
        field.kind == Field::Kind::text ? Loose::Kind::text : Loose::Kind::data;
    while (slot < end) {
      const Address target = load_word(&image_.bytes[slot]);
      if (const LargeBlocks::Interior* block = target == 0 ? nullptr : large_.holding(target)) {
        slot = tie_while_inside(*block, slot, end, stride);
        continue;
      }
      if (target != 0) add_loose(target, slot, kind, field.element.size);
      slot += stride;
    }
  }

  /// Most pointers lead into the same block as the one before. Returns the first that does not.
  std::size_t tie_while_inside(const LargeBlocks::Interior block, const std::size_t first,
                               std::size_t end, std::size_t stride) {
    unsigned char* const bytes = image_.bytes.begin();
    std::size_t slot = first;
    for (; slot < end && block.host.contains(load_word(bytes + slot)); slot += stride) {
      store_word(bytes + slot, load_word(bytes + slot) - block.host.begin + block.offset);
    }
    image_.ties.add_series(first, std::min(slot, end), stride);
    return slot;
  }

  template <class Kind>
  [[gnu::noinline]] void add_owners(const Batch& batch, const Field& field, Kind kind) {
    std::array<Owned, batch_size> found;
    Owned* next = found.data();
    const auto add_found = [&] {
      add_blocks({found.data(), std::exchange(next, found.data())}, kind, field.element,
                 batch.depth + 1);
    };
    batch.for_each(field, [&](Address host, std::size_t slot) {
      const Address begin = load_word(host);
      // Which vectors are empty is hard to predict, so they are dropped below without a branch.
      if (begin == 0 && kind != Field::Kind::vector) return;
      if (kind == Field::Kind::function) return add_loose(begin, slot, Loose::Kind::function);
      if (kind == Field::Kind::string && begin == host + 2 * word_size) {
        // A short string is inside the container itself.
        if (slot < image_.heap_start) return add_loose(begin, slot, Loose::Kind::data);
        return image_.tie(slot, slot + 2 * word_size - image_.heap_start);
      }
      const std::optional<Extent> extent = find_extent(host, kind, field.element);
      if (!extent) return add_loose(begin, slot, Loose::Kind::array_of_unknown_extent);
      *next = {{{begin, extent->size}, 0, host}, slot, extent->used};
      next += begin != 0 ? 1 : 0;
      if (next == found.data() + batch_size) add_found();
    });
    if (next != found.data()) add_found();
  }

  template <class Kind>
  [[gnu::noinline]] void add_blocks(Slice<Owned> blocks, Kind kind, const Element& element,
                                    int depth) {
    place(blocks, element.alignment);
    image_.blocks.append(blocks.begin(), blocks.end());

    std::array<Span, batch_size> spans;
    Span* next = spans.data();
    const std::size_t least_waiting = depth > deepest_recursion ? 0 : LargeBlocks::least_size;
    for (const Owned& block : blocks) {
      prefetch_after(block);
      tie_owner(block, kind);
      *next = {block.host.begin, image_.heap_start + block.offset, block.used};
      if (block.host.size < least_waiting) {
        ++next;
      } else {
        postpone(block, {*next, element});
      }
    }
    copy({{spans.data(), next}, element, depth});
  }

  void place(Slice<Owned> blocks, std::size_t alignment) {
    std::size_t end = image_.heap_size();
    // An empty block takes a byte, so that each has an address of its own.
    const auto end_of = [](const Block& block) {
      return block.offset + std::max(block.host.size, std::size_t{1});
    };
    if (plan_.empty()) {
      const std::size_t for_tiny = std::max(alignment, word_size);
      const std::size_t for_others = std::max(alignment, allocation_alignment);
      for (Block& block : blocks) {
        block.offset =
            align_up(end, block.host.size < allocation_alignment ? for_tiny : for_others);
        end = end_of(block);
      }
    } else {
      for (Block& block : blocks) {
        block.offset = std::partition_point(plan_.begin(), plan_.end(), [&](const Block& other) {
                         return other.host.begin < block.host.begin;
                       })->offset;
        end = std::max(end, end_of(block));
      }
    }
    image_.extend_to(image_.heap_start + end);
    image_.heap_alignment = std::max(image_.heap_alignment, alignment);
  }

  /// Allocators hand out rising addresses, so later blocks are likely to lie further on. Asking
  /// from a loop that computes hides the wait, as asking for a whole piece at once cannot.
  void prefetch_after(const Owned& block) const {
    prefetch({block.host.begin + prefetch_distance, 1});
    prefetch({address_of(image_.heap()) + block.offset + prefetch_distance, 1});
    prefetch({block.owner + 2 * prefetch_distance, 1});
    prefetch({address_of(&image_.bytes[block.owner_slot]) + 2 * prefetch_distance, 1});
  }

  [[gnu::always_inline]] void tie_owner(const Owned& block, Field::Kind kind) {
    const std::size_t offset = block.offset;
    if (kind == Field::Kind::vector) {
      return image_.tie(block.owner_slot, offset, offset + block.used, offset + block.host.size);
    }
    for_each_container_word(kind, [&](std::size_t word) {
      image_.tie(block.owner_slot + word * word_size,
                 offset + (word_at(block.owner, word) - block.host.begin));
    });
  }

  /// A large block waits until its siblings are placed, since it may well point into them.
  [[gnu::cold, gnu::noinline]] void postpone(const Block& block, const Waiting& waiting) {
    if (block.host.size >= LargeBlocks::least_size) large_.add(block);
    queue_.push_back(waiting);
  }

  void add_loose(Address target, std::size_t slot, Loose::Kind kind, std::size_t char_size = 0) {
    image_.loose.push_back({target, slot, kind, static_cast<unsigned char>(char_size)});
  }

  const std::vector<Block>& plan_;
  Image image_;
  const Field* table_ = nullptr;
  std::deque<Waiting> queue_;
  LargeBlocks large_;
};

}  // namespace

Image walk(const std::vector<const Description*>& objects, const std::vector<Block>& plan) {
  return Walk(plan).copy(objects);
}

}  // namespace cuctor::detail

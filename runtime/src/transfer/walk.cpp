#include "transfer/walk.h"

#include <deque>
#include <set>
#include <utility>

#include "platform/loader.h"

namespace cuctor::detail {
namespace {

using Kind = Field::Kind;

constexpr std::size_t large_container = std::size_t{64} << 10;
constexpr std::size_t most_large_containers = 16;

struct Pointer {
  Address slot;
  const Field* field;
  const Field* table;

  Address target() const { return load_word(slot); }
};

/// The size of the count that `new[]` puts in front of elements with a destructor, or 0.
std::size_t cookie_size(const HostAllocation& allocation, const Element& element, Address target) {
  const auto [begin, size] = allocation.range;
  const std::size_t cookie = std::max(word_size, element.alignment);
  const bool has_cookie = allocation.is_array && element.first_row != plain &&
                          target >= begin + cookie && (size - cookie) % element.size == 0 &&
                          load_word(begin + cookie - word_size) == (size - cookie) / element.size;
  return has_cookie ? cookie : 0;
}

class Walk {
 public:
  explicit Walk(const WalkRules& rules) : rules_(rules) {}

  Image run() && {
    add(rules_.root);
    scan_blocks();
    // Containers come first: most pointers lead into them, and need no other search.
    image_.sort();
    std::vector<Pointer> unfollowed;
    while (!pointers_.empty()) {
      for (const Pointer& pointer : std::exchange(pointers_, {})) {
        if (!is_inside_sorted(pointer.target()) && !follow(pointer)) unfollowed.push_back(pointer);
      }
      scan_blocks();
    }
    if (image_.order.size() != image_.blocks.size()) image_.sort();
    for (const Pointer& pointer : unfollowed) {
      if (!is_inside_sorted(pointer.target()))
        image_.outward.push_back({pointer.slot, pointer.target(), false});
    }
    copy_bytes();
    return std::move(image_);
  }

 private:
  void add(const Block& block) {
    std::size_t index = image_.blocks.size();
    // Once pointers are followed, a block may be found again, with a better type.
    if (!image_.order.empty())
      index = late_blocks_.try_emplace(block.host.begin, index).first->second;
    if (index == image_.blocks.size()) {
      image_.blocks.push_back(block);
    } else if (Block& known = image_.blocks[index]; known.is_followed) {
      const std::uint64_t serial = known.serial;
      known = block;
      known.serial = serial;
    } else {
      return;
    }
    unscanned_.push_back(index);
  }

  void scan_blocks() {
    for (; !unscanned_.empty(); unscanned_.pop_front()) {
      const Block block = image_.blocks[unscanned_.front()];
      if (block.size >= large_container) reserve_for_containers_in(block);
      for_each_pointer(block, bytes_at(block.host.begin), block.all(),
                       [&](const Field& field, std::size_t offset) {
                         const Pointer pointer{block.host.begin + offset, &field, block.table};
                         if (is_container(field.kind) || !recent_large_.contains(pointer.target()))
                           scan(pointer, block.is_doubtful);
                       });
    }
  }

  [[gnu::noinline]] void scan(const Pointer& pointer, bool is_doubtful) {
    const Kind kind = pointer.field->kind;
    if (pointer.target() == 0) return;
    if (is_container(kind)) return add_owned(pointer, is_doubtful);
    if ((kind == Kind::pointer || kind == Kind::text) && !is_in_large(pointer.target()))
      pointers_.push_back(pointer);
  }

  /// Growing the list of blocks step by step would cost more than the rest of the walk.
  void reserve_for_containers_in(const Block& block) {
    std::size_t count = 0;
    for_each_pointer(block, bytes_at(block.host.begin), {block.typed.begin, block.element.size},
                     [&](const Field& field, std::size_t) { count += is_container(field.kind); });
    std::vector<Block>& blocks = image_.blocks;
    const std::size_t needed =
        blocks.size() + count * (block.typed.size / std::max<std::size_t>(block.element.size, 1));
    if (needed > 2 * blocks.capacity()) blocks.reserve(needed + blocks.capacity());
  }

  void add_owned(const Pointer& container, bool is_doubtful) {
    const Address begin = container.target();
    // A short string is inside the container itself.
    if (container.field->kind == Kind::string && begin == container.slot + 2 * word_size) return;
    if (container.field->kind == Kind::buckets && load_word(container.slot + word_size) == 1)
      return;
    if (container.field->kind == Kind::chain) return add_nodes(container, is_doubtful);
    std::optional<Block> block;
    if (!is_doubtful || is_readable(begin)) block = find_owned(container);
    if (block && block->size <= block->host.size && block->typed.size % block->element.size == 0 &&
        (!is_doubtful || block->size == 0 || is_readable(block->host.begin + block->size - 1))) {
      block->holder = container.slot;
      block->is_doubtful = is_doubtful;
      if (block->size >= large_container && large_.size() < most_large_containers)
        large_.push_back(block->host);
      add(*block);
    } else {
      image_.outward.push_back({container.slot, begin, true});
    }
  }

  /// The last node's link is null, or leads back to the container.
  void add_nodes(const Pointer& container, bool is_doubtful) {
    const Element& element = container.field->element;
    for (Address holder = container.slot;;) {
      const Address node = load_word(holder);
      if (node == 0 || node == container.slot) return;
      if (is_doubtful && !is_readable(node)) return image_.outward.push_back({holder, node, true});
      Block block{{node, element.size}, {0, element.size}, element.size,
                  container.table,      element,           std::exchange(holder, node)};
      block.is_doubtful = is_doubtful;
      add(block);
    }
  }

  std::optional<Block> find_owned(const Pointer& container) {
    const Element& element = container.field->element;
    const auto word = [&](std::size_t index) {
      return load_word(container.slot + index * word_size);
    };
    const Address begin = word(0);
    const auto elements = [&](std::size_t capacity, std::size_t size) {
      return Block{{begin, capacity}, {0, size}, size, container.table, element};
    };
    const auto full = [&](std::size_t size) { return elements(size, size); };
    switch (container.field->kind) {
      case Kind::vector:
        return elements(word(2) - begin, word(1) - begin);
      case Kind::bit_vector:
        return full(word(4) - begin);
      case Kind::string:
        return full((word(2) + 1) * element.size);
      case Kind::buckets:
        return full(word(1) * word_size);
      case Kind::unique:
        return element.first_row == dynamic ? find_whole_object(begin) : full(element.size);
      default:
        const std::optional<HostAllocation> allocation = find_host_allocation(begin);
        if (!allocation || !allocation->is_array) return std::nullopt;
        const Range range = allocation->range;
        const std::size_t cookie = cookie_size(*allocation, element, begin);
        if (range.begin + cookie != begin) return std::nullopt;
        return Block{range,
                     {cookie, range.size - cookie},
                     range.size,
                     container.table,
                     element,
                     0,
                     allocation->serial};
    }
  }

  /// The object that has a vtable pointer at `address`, if its class is listed.
  std::optional<Block> find_whole_object(Address address) {
    const auto [entry, is_new] = classes_.try_emplace(load_word(address));
    auto& [type, offset] = entry->second;
    if (const auto found = is_new ? DynamicType::of(entry->first) : std::nullopt) {
      const std::vector<const Class*> listed = find_classes(rules_.code, *found->type, rules_.unit);
      if (!listed.empty()) type = listed.front();
      offset = found->offset;
    }
    if (type == nullptr) return std::nullopt;
    Block block{{address - offset, type->size},
                {0, type->size},
                type->size,
                type->fields,
                {type->size, type->alignment, 0}};
    block.is_dynamic = true;
    return block;
  }

  bool is_in_large(Address target) {
    const auto found = std::find_if(large_.begin(), large_.end(),
                                    [&](Range range) { return range.contains(target); });
    if (found != large_.end()) recent_large_ = *found;
    return found != large_.end();
  }

  bool is_inside_sorted(Address target) {
    if (recent_.contains(target)) return true;
    const Block* block = image_.find(target);
    if (block == nullptr || !block->host.contains(target)) return false;
    recent_ = block->host;
    return true;
  }

  /// Returns whether the pointer now leads inside a block.
  bool follow(const Pointer& pointer) {
    const Address target = pointer.target();
    if (!allocation_ || !allocation_->range.contains(target))
      allocation_ = find_host_allocation(target);
    if (!allocation_) return false;
    const Range range = allocation_->range;
    // Sorted blocks are containers, of which the pointer is then the end.
    if (const Block* owned = image_.find(range.begin);
        owned != nullptr && owned->host.begin == range.begin)
      return false;

    const auto late = late_blocks_.find(range.begin);
    const Block* known = late != late_blocks_.end() ? &image_.blocks[late->second] : nullptr;
    if (known == nullptr && rules_.is_taken(*allocation_)) return false;

    Block pointee{
        {target, pointer.field->element.size}, {}, 0, pointer.table, pointer.field->element};
    if (pointee.element.first_row == dynamic) {
      const auto whole =
          range.reaches(target + word_size) ? find_whole_object(target) : std::nullopt;
      if (!whole) return false;
      pointee = *whole;
    }
    // Of several types, the largest explains the most: the others are those of its members.
    if (known == nullptr ||
        (known->is_followed &&
         pointee.element.size > (known->typed.size != 0 ? known->element.size : 0))) {
      const Block block = explain(*allocation_, pointee, pointer.slot);
      if (known == nullptr || block.typed.size != 0) add(block);
    }
    return range.contains(target);
  }

  /// An array of the pointee where that fills the allocation, or else the pointee among bytes.
  static Block explain(const HostAllocation& allocation, const Block& pointee, Address holder) {
    const Range range = allocation.range;
    Block block{range,           {0, 0}, range.size,       pointee.table,
                pointee.element, holder, allocation.serial};
    block.is_followed = block.is_doubtful = true;
    const std::size_t stride = pointee.element.size;
    const std::size_t offset = pointee.host.begin - range.begin;
    if (stride == 0 || offset > range.size) return block;

    const std::size_t cookie = cookie_size(allocation, pointee.element, pointee.host.begin);
    bool is_array = (range.size - cookie) % stride == 0 && (offset - cookie) % stride == 0 &&
                    (offset < 2 * word_size || !starts_shared_counts(load_word(range.begin)));
    for (Address at = range.begin + cookie; pointee.is_dynamic && is_array && at != range.end();
         at += stride) {
      is_array = load_word(at) == 0 || load_word(at) == load_word(pointee.host.begin);
    }
    if (is_array) {
      block.typed = {cookie, range.size - cookie};
    } else if (offset + stride <= range.size) {
      block.typed = {offset, stride};
    }
    return block;
  }

  void copy_bytes() {
    for (Block& block : image_.blocks) {
      block.offset = std::exchange(image_.size, image_.size + block.size);
      image_.has_followed |= block.is_followed;
      image_.has_borrowed |= block.is_followed && !rules_.constructed.contains(block.serial);
    }
    image_.bytes = Bytes(image_.size);
    for (const Block& block : image_.blocks)
      image_.bytes.fill(block.offset, bytes_at(block.host.begin), block.size);
  }

  const WalkRules& rules_;
  Image image_;
  std::deque<std::size_t> unscanned_;
  /// Those that are yet to be placed. Most lead into a few large containers, and are left out.
  std::vector<Pointer> pointers_;
  std::vector<Range> large_;
  /// By address: the indices of the blocks that are not sorted yet.
  std::unordered_map<Address, std::size_t> late_blocks_;
  /// By vtable pointer, with that pointer's offset.
  std::unordered_map<Address, std::pair<const Class*, std::size_t>> classes_;
  /// Where the last pointers led.
  Range recent_{};
  Range recent_large_{};
  std::optional<HostAllocation> allocation_;
};

bool needs_allocations(const Field* table, int row, std::set<int>& seen) {
  if (row < 0 || !seen.insert(row).second) return row == dynamic;
  for (const Field* field = table + row; field->kind != Kind::end; ++field) {
    if (field->kind == Kind::pointer || field->kind == Kind::text ||
        field->kind == Kind::unique_array ||
        needs_allocations(table, field->element.first_row, seen)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Image walk(const WalkRules& rules) { return Walk(rules).run(); }

bool needs_allocations(const Field* table) {
  std::set<int> seen;
  return table != nullptr && needs_allocations(table, 0, seen);
}

}  // namespace cuctor::detail

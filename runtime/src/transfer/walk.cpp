#include "transfer/walk.h"

#include <cstring>

#include "transfer/containers.h"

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

/// The elements in the `size` bytes from `host`, whose copy starts at `slot`.
struct Span {
  Address host;
  std::size_t slot;
  std::size_t size;
  Element element;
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
      pending_.push_back({address_of(object->storage), *start, object->size, {object->size, 1, 0}});
      while (!pending_.empty()) {
        const Span span = pending_.back();
        pending_.pop_back();
        scan(span);
      }
    }
    std::sort(image_.loose.begin(), image_.loose.end(),
              [](const Loose& a, const Loose& b) { return a.target < b.target; });
    return std::move(image_);
  }

 private:
  void add_root(const Description& object) {
    if (is_large_and_zero(object)) return image_.roots.push_back({&object, std::nullopt});
    const std::size_t start = image_.bytes.size();
    image_.extend_to(align_up(start + object.size, word_size));
    std::memcpy(&image_.bytes[start], object.storage, object.size);
    image_.roots.push_back({&object, start});
  }

  void scan(const Span& span) {
    if (span.element.first_row == v1::plain) return;
    for (const Field* field = table_ + span.element.first_row; field->kind != Field::Kind::end;
         ++field) {
      for (std::size_t at = field->offset; at < span.size; at += span.element.size) {
        scan_field(*field, span.host + at, span.slot + at);
      }
    }
  }

  void scan_field(const Field& field, Address host, std::size_t slot) {
    if (field.kind == Field::Kind::array) {
      return scan({host, slot, field.count * field.element.size, field.element});
    }
    const Address target = load_word(host);
    if (target == 0) return;
    const auto leave_loose = [&](Loose::Kind kind) {
      image_.loose.push_back({target, slot, kind, static_cast<unsigned char>(field.element.size)});
    };
    if (field.kind == Field::Kind::pointer) return leave_loose(Loose::Kind::data);
    if (field.kind == Field::Kind::text) return leave_loose(Loose::Kind::text);
    if (field.kind == Field::Kind::function) return leave_loose(Loose::Kind::function);
    if (field.kind == Field::Kind::string && target == host + 2 * word_size) {
      // A short string is inside the container itself.
      if (slot < image_.heap_start) return leave_loose(Loose::Kind::data);
      return image_.point_into_heap(slot, slot + 2 * word_size - image_.heap_start);
    }
    const std::optional<Extent> extent = find_extent(host, field.kind, field.element);
    if (!extent) return leave_loose(Loose::Kind::array_of_unknown_extent);

    const std::size_t offset = place({target, extent->size}, field.element.alignment);
    image_.blocks.push_back({{target, extent->size}, offset, host});
    std::memcpy(image_.heap() + offset, pointer_to(target), extent->used);
    for_each_container_word(field.kind, [&](std::size_t word) {
      image_.point_into_heap(slot + word * word_size, offset + (word_at(host, word) - target));
    });
    pending_.push_back({target, image_.heap_start + offset, extent->used, field.element});
  }

  /// Makes room in the heap, and returns its offset.
  std::size_t place(Range host, std::size_t alignment) {
    std::size_t offset = align_up(image_.heap_size(), std::max(alignment, allocation_alignment));
    if (!plan_.empty()) {
      offset = std::partition_point(plan_.begin(), plan_.end(), [&](const Block& other) {
                 return other.host.begin < host.begin;
               })->offset;
    }
    // An empty block takes a byte, so that each has an address of its own.
    image_.extend_to(image_.heap_start + offset + std::max(host.size, std::size_t{1}));
    image_.heap_alignment = std::max(image_.heap_alignment, alignment);
    return offset;
  }

  const std::vector<Block>& plan_;
  Image image_;
  const Field* table_ = nullptr;
  std::vector<Span> pending_;
};

}  // namespace

Image walk(const std::vector<const Description*>& objects, const std::vector<Block>& plan) {
  return Walk(plan).copy(objects);
}

}  // namespace cuctor::detail

// Host memory that has a type, and the walk over its fields that every transfer is made of.
#pragma once

#include <cuctor/detail/object.h>

#include <algorithm>
#include <cstdint>

#include "platform/address.h"

namespace cuctor::detail {

/// An object, or one allocation that it owns or points to. Each has one copy in a context.
struct Block {
  Range host;
  /// The offsets that hold elements. The other bytes before `size` have no known type.
  Range typed;
  /// How many bytes have a value: all but a vector's spare capacity.
  std::size_t size;
  const Field* table;
  Element element;
  /// The address of a pointer that leads here, or 0 for the object itself.
  Address holder = 0;
  /// The allocation's, where the block's extent came from its record. Otherwise 0.
  std::uint64_t serial = 0;
  /// Stays the same for as long as the block stays where it is, with its type.
  std::uint64_t id = 0;
  /// Where its bytes are in its image.
  std::size_t offset = 0;
  /// Whether only plain pointers lead here, and no container owns it.
  bool is_followed = false;
  /// Whether its class was told by the vtable pointer at `typed.begin`.
  bool is_dynamic = false;
  /// Whether what it holds may be something else than its type says.
  bool is_doubtful = false;

  static Block of(const Description& object, Address address) {
    const Element element =
        object.fields != nullptr ? Element{object.size, 1, 0} : Element{1, 1, plain};
    return {{address, object.size}, {0, object.size}, object.size, object.fields, element};
  }

  Range all() const { return {0, size}; }
};

inline bool is_container(Field::Kind kind) { return kind >= Field::Kind::vector; }

/// Whether a field is made of elements that lie in place.
inline bool has_elements(Field::Kind kind) {
  return kind == Field::Kind::array || kind == Field::Kind::record || kind == Field::Kind::optional;
}

/// How many bytes a field covers. Containers are libstdc++'s.
inline std::size_t size_of(const Field& field) {
  switch (field.kind) {
    case Field::Kind::scalars:
    case Field::Kind::array:
    case Field::Kind::record:
      return field.count * field.element.size;
    case Field::Kind::optional:
      return field.element.size + 1;
    case Field::Kind::buckets:
      return 2 * word_size;
    case Field::Kind::vector:
      return 3 * word_size;
    case Field::Kind::string:
      return 4 * word_size;
    case Field::Kind::bit_vector:
      return 5 * word_size;
    default:
      return word_size;
  }
}

/// Calls `visit` with the offset of each word in a field that holds an address, from the first.
template <class Visit>
void for_each_address_in(const Field& field, Visit visit) {
  visit(std::size_t{0});
  if (field.kind != Field::Kind::vector && field.kind != Field::Kind::bit_vector) return;
  const std::size_t step = field.kind == Field::Kind::vector ? word_size : 2 * word_size;
  visit(step);
  visit(2 * step);
}

/// Whether an element has any field but scalars.
inline bool has_pointers(const Field* table, const Element& element) {
  if (element.first_row < 0) return element.first_row == dynamic;
  for (const Field* row = table + element.first_row; row->kind != Field::Kind::end; ++row) {
    if (row->kind == Field::Kind::scalars) continue;
    if (!has_elements(row->kind) || has_pointers(table, row->element)) return true;
  }
  return false;
}

template <bool WithScalars, class Visit>
void for_each_field_in(const Field* table, const Element& element, Range elements, Range window,
                       const Byte* bytes, Visit& visit) {
  if (!elements.overlaps(window) || elements.size == 0) return;
  if (!WithScalars && (element.first_row == plain ||
                       (elements.size > element.size && !has_pointers(table, element))))
    return;
  const std::size_t stride = element.size;
  std::size_t at = elements.begin;
  if (window.begin > at) at += (window.begin - at) / stride * stride;
  const std::size_t end = std::min(elements.end(), window.end());
  if (element.first_row == plain)
    return visit(Field::scalars(0, (end - at + stride - 1) / stride, stride), at);
  for (; at < end; at += stride) {
    for (const Field* row = table + element.first_row; row->kind != Field::Kind::end; ++row) {
      if (!WithScalars && row->kind == Field::Kind::scalars) continue;
      // Most rows of a large block are these, and need none of the questions below.
      if (row->kind == Field::Kind::pointer) {
        if (Range{at + row->offset, word_size}.overlaps(window)) visit(*row, at + row->offset);
        continue;
      }
      const Range covered{at + row->offset, size_of(*row)};
      if (row->kind == Field::Kind::optional) {
        if (!covered.overlaps(window)) continue;
        if (WithScalars) visit(*row, covered.begin);
        if (bytes[covered.end() - 1] == 0) continue;
        for_each_field_in<WithScalars>(table, row->element, {covered.begin, row->element.size},
                                       window, bytes, visit);
      } else if (row->kind == Field::Kind::scalars || has_elements(row->kind)) {
        for_each_field_in<WithScalars>(table, row->element, covered, window, bytes, visit);
      } else if (covered.overlaps(window)) {
        visit(*row, covered.begin);
      }
    }
  }
}

/// Calls `visit(field, offset)` for each field that overlaps the offsets in `window`. Arrays and
/// records are taken apart, runs of scalars are cut to those that overlap, and untyped bytes count
/// as scalars. An optional is visited whole, and then its element if it has one in `bytes`.
template <class Visit>
void for_each_field(const Block& block, const Byte* bytes, Range window, Visit visit) {
  constexpr Element byte{1, 1, plain};
  const std::size_t end = block.typed.end();
  for_each_field_in<true>(nullptr, byte, {0, block.typed.begin}, window, bytes, visit);
  for_each_field_in<true>(block.table, block.element, block.typed, window, bytes, visit);
  for_each_field_in<true>(nullptr, byte, {end, block.size - end}, window, bytes, visit);
}

/// The same without the scalars and optionals.
template <class Visit>
void for_each_pointer(const Block& block, const Byte* bytes, Range window, Visit visit) {
  for_each_field_in<false>(block.table, block.element, block.typed, window, bytes, visit);
}

}  // namespace cuctor::detail

// The layouts of libstdc++'s containers, as the kinds of field in <cuctor/detail/fields.h> give
// them.
#pragma once

#include <cuctor/detail/fields.h>

#include <optional>

#include "platform/address.h"
#include "platform/array_extents.h"

namespace cuctor::detail {

inline Address word_at(Address container, std::size_t index) {
  return load_word(container + index * word_size);
}

/// Calls `visit` with the index of each word of a container that points to its elements.
template <class Visit>
void for_each_container_word(v1::Field::Kind kind, Visit visit) {
  visit(0);
  if (kind != v1::Field::Kind::vector && kind != v1::Field::Kind::bit_vector) return;
  const std::size_t step = kind == v1::Field::Kind::vector ? 1 : 2;
  visit(step);
  visit(2 * step);
}

/// In bytes: the whole of an allocation, and the part that holds elements.
struct Extent {
  std::size_t size;
  std::size_t used;
};

/// What the container at `at` has allocated, or none if that is not known. Only a vector may have
/// allocated nothing.
inline std::optional<Extent> find_extent(Address at, v1::Field::Kind kind,
                                         const v1::Element& element) {
  const Address begin = word_at(at, 0);
  switch (kind) {
    case v1::Field::Kind::vector:
      return Extent{word_at(at, 2) - begin, word_at(at, 1) - begin};
    case v1::Field::Kind::bit_vector: {
      const bool ends_inside_word = static_cast<unsigned>(word_at(at, 3)) != 0;
      return Extent{word_at(at, 4) - begin,
                    word_at(at, 2) - begin + (ends_inside_word ? element.size : 0)};
    }
    case v1::Field::Kind::string:
      return Extent{(word_at(at, 2) + 1) * element.size, (word_at(at, 1) + 1) * element.size};
    case v1::Field::Kind::unique_array: {
      const std::optional<std::size_t> count = array_extent(pointer_to(begin), element);
      if (!count) return std::nullopt;
      return Extent{*count * element.size, *count * element.size};
    }
    default:
      return Extent{element.size, element.size};
  }
}

}  // namespace cuctor::detail

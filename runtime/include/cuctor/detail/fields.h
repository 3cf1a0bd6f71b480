// What device code may use of an object, as the tool read it from the type's layout.
//
// A table is an array of rows, in no order. The rows from index 0 to the first `end()` describe the
// object. A row for an array, a record, a container or a pointer gives the index where its
// element's rows start in the same table, so a table can describe a recursive type. No two rows
// overlap. Bytes that no row covers are copied once, as they are, and never followed, checked or
// compared.
#pragma once

#include <cstddef>

namespace cuctor {

/// In place of a row index: the element is one arithmetic scalar.
constexpr int plain __attribute__((unused)) = -1;
/// In place of a row index: the element starts with a vtable pointer, which tells its `Class`.
constexpr int dynamic __attribute__((unused)) = -2;

struct Element {
  std::size_t size;
  std::size_t alignment;
  int first_row;
};

struct Field {
  enum class Kind : unsigned char {
    end,
    scalars,       ///< `count` adjacent numbers, bit-field units or unions.
    pointer,       ///< A pointer or reference to data.
    text,          ///< A pointer to characters, which may be a string literal.
    link,          ///< A pointer among a container's nodes, which may be stale if it is not in use.
    function,      ///< A pointer to a function, or the first word of one to a member function.
    vtable,        ///< A pointer to a table of virtual functions.
    array,         ///< `count` elements in place.
    record,        ///< A member or a base with rows of its own.
    optional,      ///< One element in place, if the byte that follows it is set.
    vector,        ///< Pointers to the first element, past the last, and past the capacity.
    bit_vector,    ///< Two (word pointer, bit offset) pairs, then a pointer past the capacity.
    string,        ///< A pointer to the characters, their count, then 16 bytes for short strings.
    chain,         ///< A pointer that owns a list of nodes, each of which starts with a link.
    buckets,       ///< A pointer to links, and their count. A single one lies in the container.
    unique,        ///< A pointer that owns one element.
    unique_array,  ///< A pointer that owns what `new[]` returned.
  };

  Kind kind;
  /// What follows the enclosing path in a message: ".mesh.points", or "" for the whole.
  const char* path;
  /// From the start of the object or element.
  std::size_t offset;
  std::size_t count;
  Element element;

  static constexpr Field end() { return {Kind::end, "", 0, 0, {0, 1, plain}}; }
  static constexpr Field scalars(std::size_t offset, std::size_t count, std::size_t width) {
    return {Kind::scalars, "", offset, count, {width, 1, plain}};
  }
  /// The pointee is `{0, 1, plain}` if it is void, incomplete or cannot be copied.
  static constexpr Field pointer(const char* path, std::size_t offset, Element pointee) {
    return {Kind::pointer, path, offset, 0, pointee};
  }
  static constexpr Field text(const char* path, std::size_t offset, std::size_t char_size) {
    return {Kind::text, path, offset, 0, {char_size, char_size, plain}};
  }
  static constexpr Field link(const char* path, std::size_t offset) {
    return {Kind::link, path, offset, 0, {0, 1, plain}};
  }
  static constexpr Field function(const char* path, std::size_t offset) {
    return {Kind::function, path, offset, 0, {0, 1, plain}};
  }
  static constexpr Field vtable(const char* path, std::size_t offset) {
    return {Kind::vtable, path, offset, 0, {0, 1, plain}};
  }
  static constexpr Field array(const char* path, std::size_t offset, std::size_t count,
                               Element element) {
    return {Kind::array, path, offset, count, element};
  }
  /// `size` ends with its last row: what follows may lie in its padding.
  static constexpr Field record(const char* path, std::size_t offset, std::size_t size,
                                int first_row) {
    return {Kind::record, path, offset, 1, {size, 1, first_row}};
  }
  static constexpr Field optional(const char* path, std::size_t offset, std::size_t size,
                                  int first_row) {
    return {Kind::optional, path, offset, 1, {size, 1, first_row}};
  }
  static constexpr Field vector(const char* path, std::size_t offset, Element element) {
    return {Kind::vector, path, offset, 0, element};
  }
  static constexpr Field bit_vector(const char* path, std::size_t offset) {
    return {Kind::bit_vector, path, offset, 0, {sizeof(long), alignof(long), plain}};
  }
  static constexpr Field string(const char* path, std::size_t offset, std::size_t char_size) {
    return {Kind::string, path, offset, 0, {char_size, char_size, plain}};
  }
  static constexpr Field chain(const char* path, std::size_t offset, Element node) {
    return {Kind::chain, path, offset, 0, node};
  }
  static constexpr Field buckets(const char* path, std::size_t offset, Element link) {
    return {Kind::buckets, path, offset, 0, link};
  }
  static constexpr Field unique(const char* path, std::size_t offset, Element element) {
    return {Kind::unique, path, offset, 0, element};
  }
  static constexpr Field unique_array(const char* path, std::size_t offset, Element element) {
    return {Kind::unique_array, path, offset, 0, element};
  }
};

}  // namespace cuctor

// Where an object keeps its pointers, as the tool read it from the type's layout.
//
// A table is an array of rows. The rows from index 0 to the first `end()` describe the object. A
// row for an array or a container gives the index where its element's rows start in the same table,
// so a table can describe a recursive type. No two rows describe the same pointer.
#pragma once

#include <cstddef>

namespace cuctor {
namespace v1 {

/// In place of a row index: the element holds no pointers.
constexpr int plain = -1;

struct Element {
  std::size_t size;
  std::size_t alignment;
  int first_row;
};

struct Field {
  enum class Kind : unsigned char {
    end,
    pointer,       ///< A pointer or reference to data.
    text,          ///< A pointer to characters, which may be a string literal.
    function,      ///< A pointer to a function, or the first word of one to a member function.
    array,         ///< `count` elements in place.
    vector,        ///< Pointers to the first element, past the last, and past the capacity.
    bit_vector,    ///< Two (word pointer, bit offset) pairs, then a pointer past the capacity.
    string,        ///< A pointer to the characters, their count, then 16 bytes for short strings.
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
  static constexpr Field pointer(const char* path, std::size_t offset) {
    return {Kind::pointer, path, offset, 0, {0, 1, plain}};
  }
  static constexpr Field text(const char* path, std::size_t offset, std::size_t char_size) {
    return {Kind::text, path, offset, 0, {char_size, char_size, plain}};
  }
  static constexpr Field function(const char* path, std::size_t offset) {
    return {Kind::function, path, offset, 0, {0, 1, plain}};
  }
  static constexpr Field array(const char* path, std::size_t offset, std::size_t count,
                               Element element) {
    return {Kind::array, path, offset, count, element};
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
  static constexpr Field unique(const char* path, std::size_t offset, Element element) {
    return {Kind::unique, path, offset, 0, element};
  }
  static constexpr Field unique_array(const char* path, std::size_t offset, Element element) {
    return {Kind::unique_array, path, offset, 0, element};
  }
};

}  // namespace v1
}  // namespace cuctor

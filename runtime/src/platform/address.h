// Addresses as numbers, since the runtime compares and shifts pointers into unrelated memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cuctor::detail {

using Address = std::uintptr_t;
using Byte = unsigned char;

constexpr std::size_t word_size = sizeof(Address);
/// The smallest that Linux uses.
constexpr std::size_t page_size = 4096;

inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

inline Byte* bytes_at(Address address) { return reinterpret_cast<Byte*>(address); }

/// Words may be unaligned, in packed types.
inline Address load_word(const void* at) {
  Address word = 0;
  std::memcpy(&word, at, word_size);
  return word;
}

inline Address load_word(Address at) { return load_word(pointer_to(at)); }

inline void store_word(void* at, Address word) { std::memcpy(at, &word, word_size); }

/// `alignment` is a power of two.
constexpr Address align_up(Address value, std::size_t alignment) {
  return (value + alignment - 1) & ~Address{alignment - 1};
}

/// The first value from `value` on that is as far from a multiple of `alignment` as `model` is.
constexpr Address align_like(Address value, Address model, std::size_t alignment) {
  return value + ((model - value) & (alignment - 1));
}

/// Spreads addresses over the numbers of `Bits` bits.
template <unsigned Bits>
constexpr std::size_t hash(Address address) {
  return address * 0x9e37'79b9'7f4a'7c15 >> (64 - Bits);
}

struct Range {
  Address begin;
  std::size_t size;

  Address end() const { return begin + size; }
  bool contains(Address address) const { return address - begin < size; }
  /// Whether `address` is inside or one past the end, as a pointer into an array may be.
  bool reaches(Address address) const { return address - begin <= size; }
  bool overlaps(Range other) const { return begin < other.end() && other.begin < end(); }
  bool operator==(Range other) const { return begin == other.begin && size == other.size; }
  bool operator!=(Range other) const { return !(*this == other); }
};

}  // namespace cuctor::detail

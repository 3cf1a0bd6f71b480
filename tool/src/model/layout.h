// How a type lies in memory. Layouts form a graph with a node for each type, which may have cycles.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/reason.h"
#include "model/sources.h"

namespace cuctor {

constexpr uint64_t word_size = 8;
constexpr const char* vtable_member_id = "vtable";

/// A fundamental type that all compilers have, on both sides.
struct Number {
  enum class Kind { boolean, signed_integer, unsigned_integer, real };

  Kind kind = Kind::unsigned_integer;
  std::string name = "unsigned char";
  uint64_t size = 1;
  /// False if it only has the bits of a type such as `_Float16` or `__int128`.
  bool is_exact = false;
};

struct Layout {
  /// The kinds from `pointer` on hold an address, and those from `vector` on own what it leads to.
  enum class Kind {
    incomplete,
    integer,
    floating,
    long_double,
    member_offset,  ///< A pointer to a data member, whose null value is not zero.
    array,
    record,
    union_of,
    pointer,  ///< Or a reference.
    text,     ///< A pointer to characters.
    link,     ///< From a container, or one of its nodes, to another part of it.
    function,
    vtable,
    vector,
    bit_vector,
    string,
    chain,    ///< Owns a node, and those that follow it.
    buckets,  ///< A hash table's array of links, with their count.
    unique,
    unique_array,
  };

  /// A field, a base or a vtable pointer.
  struct Member {
    const Layout* type;
    /// Empty for all but a named field.
    std::string name;
    uint64_t offset = 0;
    /// For a bit-field: where it starts in the byte at `offset`, and its width.
    unsigned first_bit = 0;
    unsigned bits = 0;
    /// Nowhere if it is not the user's.
    Place place;
    /// It is marked CUCTOR_HOST_POINTER.
    bool is_left_to_host = false;
    /// The same in every pass. Empty for a base.
    std::string id;
    /// It holds an address, and no device code reads it.
    bool is_unread = false;
    bool is_public = true;
    bool is_reference = false;
  };

  Kind kind = Kind::incomplete;
  std::string name;
  Place place;
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// What an array or a container holds, or a pointer leads to.
  const Layout* element = nullptr;
  /// An array's elements.
  uint64_t count = 0;
  std::vector<Member> members;
  bool is_dynamic = false;
  /// For a record: its first member is there only while its second, a flag, is set.
  bool is_optional = false;
  /// For a number: the fundamental type that it is, or that it is made of.
  Number number;
  /// For a class outside the toolchain: what names it at the end of the file, if anything does.
  std::string spelling;
  /// Where to make generated code a friend of a class that needs it to check its layout: one whose
  /// private members may lie in padding, on which compilers disagree.
  std::optional<Position> friend_at;

  bool holds_address() const { return kind >= Kind::pointer; }
  bool is_container() const { return kind >= Kind::vector; }
  /// Of an array of any rank; 0 for other types.
  uint64_t elements() const {
    return kind == Kind::array ? count * std::max<uint64_t>(element->elements(), 1) : 0;
  }
};

/// A subobject of an object, or of something that its containers own.
struct Part {
  const Layout* type;
  /// As in "mesh.points", without the members of the toolchain's classes. Empty for the whole.
  std::string path;
  Place place;
  bool is_owned = false;
  /// It is marked CUCTOR_HOST_POINTER, which does not cover its vtables.
  bool is_left_to_host = false;
  /// Whether unread members are left to the host too, as they can be if it builds the object.
  bool skips_unread = false;
  bool is_unread = false;

  bool is_followed() const {
    return !is_unread && (!is_left_to_host || type->kind == Layout::Kind::vtable);
  }
  /// The part that `member` is of this one.
  Part operator/(const Layout::Member& member) const;
  Reason as(Reason::Kind kind) const { return {kind, place, path}; }
};

using PartTest = llvm::function_ref<bool(const Part&)>;

/// The first part of `whole`, itself included, that passes. Each type is tried once.
std::optional<Part> find_part(const Part& whole, PartTest passes);

/// The first part that holds an address of any kind.
std::optional<Part> find_address(const Part& whole);

/// The first among those whose addresses the device may follow.
std::optional<Part> find_followed(const Part& whole, PartTest passes);
std::optional<Part> find_followed(const Part& whole, Layout::Kind kind);

std::optional<Part> find_container(const Part& whole);

/// Whether any pointer in it must be given a value for the device.
bool has_followed_pointer(const Part& whole);

/// A part whose pointers the layout cannot locate, or which owns what cannot be copied.
std::optional<Reason> find_hidden_pointer(const Part& whole);

/// The path of the first part that differs.
std::optional<std::string> find_difference(const Layout& a, const Layout& b);

/// A mask over the bytes of a type, or of one element of an array, in which padding is zero.
std::vector<uint8_t> value_bits_of(const Layout& type);

}  // namespace cuctor

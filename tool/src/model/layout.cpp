#include "model/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <map>
#include <set>

namespace cuctor {
namespace {

using Kind = Layout::Kind;

std::string path_to(const Layout::Member& member, const std::string& outer) {
  return outer + (outer.empty() || member.name.empty() ? "" : ".") + member.name;
}

std::optional<Part> find_in(const Part& part, PartTest passes,
                            std::set<std::tuple<const Layout*, bool, bool, bool>>& seen) {
  const Layout& type = *part.type;
  if (!seen.emplace(&type, part.is_owned, part.is_left_to_host, part.is_unread).second)
    return std::nullopt;
  if (passes(part)) return part;
  if (type.kind == Kind::array || (type.is_container() && part.is_followed())) {
    Part element = part;
    element.type = type.element;
    element.is_owned |= type.is_container();
    return find_in(element, passes, seen);
  }
  for (const Layout::Member& member : type.members) {
    if (std::optional<Part> found = find_in(part / member, passes, seen)) return found;
  }
  return std::nullopt;
}

/// A union's pointers are known to be live only if every member is one.
bool is_ambiguous_union(const Part& part) {
  const auto is_pointer = [](const Layout::Member& member) {
    return member.type->kind == Kind::pointer || member.type->kind == Kind::text;
  };
  return part.type->kind == Kind::union_of && !llvm::all_of(part.type->members, is_pointer) &&
         find_followed(part, [](const Part& each) { return each.type->holds_address(); });
}

std::optional<std::string> compare(const Layout& a, const Layout& b, const std::string& path,
                                   std::set<std::pair<const Layout*, const Layout*>>& seen) {
  if (!seen.emplace(&a, &b).second) return std::nullopt;
  if (a.kind != b.kind || a.count != b.count) return path;
  if (a.kind == Kind::array || a.is_container()) {
    if (auto inside = compare(*a.element, *b.element, path, seen)) return inside;
  }
  for (const auto& [x, y] : llvm::zip(a.members, b.members)) {
    if (std::tie(x.name, x.offset, x.first_bit, x.bits) !=
        std::tie(y.name, y.offset, y.first_bit, y.bits)) {
      return path_to(x, path);
    }
    if (auto inside = compare(*x.type, *y.type, path_to(x, path), seen)) return inside;
  }
  if (a.size != b.size || a.members.size() != b.members.size()) return path;
  return std::nullopt;
}

using Mask = std::vector<uint8_t>;

const Mask& mask_of(const Layout& type, std::map<const Layout*, Mask>& known) {
  const auto [entry, is_new] = known.try_emplace(&type);
  Mask& mask = entry->second;
  if (!is_new) return mask;
  const bool is_class = type.kind == Kind::record || type.kind == Kind::union_of;
  mask.assign(type.size, is_class || type.kind == Kind::array ? 0 : 0xFF);
  const auto add = [&](const Mask& part, uint64_t offset) {
    // A base's size counts its virtual bases, which lie elsewhere.
    for (uint64_t i = 0; i != part.size() && offset + i < type.size; ++i)
      mask[offset + i] |= part[i];
  };
  if (type.kind == Kind::array) {
    const Mask& element = mask_of(*type.element, known);
    for (const uint64_t i : llvm::seq(type.count)) add(element, i * element.size());
  }
  for (const Layout::Member& member : type.members) {
    if (member.bits == 0) add(mask_of(*member.type, known), member.offset);
    for (const unsigned bit : llvm::seq(member.first_bit, member.first_bit + member.bits)) {
      mask[member.offset + bit / 8] |= 1U << (bit % 8);
    }
  }
  return mask;
}

}  // namespace

Part Part::operator/(const Layout::Member& member) const {
  const bool is_users = member.place.line != 0;
  return {member.type,
          is_users ? path_to(member, path) : path,
          is_users ? member.place : place,
          is_owned,
          is_left_to_host || member.is_left_to_host,
          skips_unread,
          is_unread || (skips_unread && member.is_unread)};
}

std::optional<Part> find_part(const Part& whole, PartTest passes) {
  std::set<std::tuple<const Layout*, bool, bool, bool>> seen;
  return find_in(whole, passes, seen);
}

std::optional<Part> find_address(const Part& whole) {
  return find_part(whole, [](const Part& part) { return part.type->holds_address(); });
}

std::optional<Part> find_followed(const Part& whole, PartTest passes) {
  return find_part(whole, [&](const Part& part) { return part.is_followed() && passes(part); });
}

std::optional<Part> find_followed(const Part& whole, Kind kind) {
  return find_followed(whole, [&](const Part& part) { return part.type->kind == kind; });
}

std::optional<Part> find_container(const Part& whole) {
  return find_followed(whole, [](const Part& part) { return part.type->is_container(); });
}

bool has_followed_pointer(const Part& whole) {
  const auto is_pointer = [](const Part& part) {
    return part.type->holds_address() && part.type->kind != Kind::vtable;
  };
  return find_followed(whole, is_pointer).has_value();
}

std::optional<Reason> find_hidden_pointer(const Part& whole) {
  if (const auto part = find_followed(whole, is_ambiguous_union)) {
    return part->as(Reason::pointer_in_union);
  }
  const auto part = find_followed(
      whole, [](const Part& each) { return each.is_owned && each.type->kind == Kind::incomplete; });
  return part ? std::optional(part->as(Reason::owns_incomplete_type)) : std::nullopt;
}

std::optional<std::string> find_difference(const Layout& a, const Layout& b) {
  std::set<std::pair<const Layout*, const Layout*>> seen;
  return compare(a, b, "", seen);
}

std::vector<uint8_t> value_bits_of(const Layout& type) {
  if (type.kind == Kind::array) return value_bits_of(*type.element);
  std::map<const Layout*, Mask> known;
  return mask_of(type, known);
}

}  // namespace cuctor

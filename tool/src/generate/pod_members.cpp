#include "generate/pod_members.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <deque>

namespace cuctor {
namespace {

using Kind = Layout::Kind;

bool is_empty_class(const Layout& type) {
  return type.kind == Kind::record && llvm::all_of(type.members, [](const Layout::Member& member) {
           return member.name.empty() && is_empty_class(*member.type);
         });
}

/// What C++ leaves without a name: a vtable pointer, a base, an anonymous union.
std::string name_for(const Layout::Member& member) {
  if (!member.name.empty()) return member.name;
  if (member.type->kind == Kind::vtable) return "vtable";
  if (member.id.empty()) return "base";
  return member.type->members.empty() ? "unnamed" : name_for(member.type->members.front());
}

void add_members(const Layout& type, const PodField& outer, std::deque<PodField>& fields) {
  const bool is_named = outer.member != nullptr && !outer.member->name.empty();
  for (const Layout::Member& member : llvm::reverse(type.members)) {
    if (member.type->size == 0 || is_empty_class(*member.type)) continue;
    const std::string name = (is_named ? outer.name + "_" : "") + name_for(member);
    const uint64_t offset = outer.offset + member.offset;
    if (member.bits != 0) {
      fields.push_front(bytes_field(name, offset, (member.first_bit + member.bits + 7) / 8));
      fields.front().comment = llvm::formatv("{0} : {1}", name, member.bits);
    } else if (member.is_unread && member.type->kind == Kind::record &&
               member.type->spelling.empty()) {
      fields.push_front(bytes_field(name, offset, member.type->size));
      fields.front().comment = "only host code reads it";
    } else {
      fields.push_front({name, offset, member.type->size, {}, member.type, &member});
    }
  }
  llvm::stable_sort(fields, [](const auto& a, const auto& b) { return a.offset < b.offset; });
}

std::vector<PodField> without_overlaps(std::deque<PodField> left, uint64_t size) {
  std::vector<PodField> fields;
  while (!left.empty()) {
    PodField field = std::move(left.front());
    left.pop_front();
    const uint64_t room = (left.empty() ? size : left.front().offset) - field.offset;
    if (field.size <= room) {
      fields.push_back(std::move(field));
    } else if (field.layout == nullptr && !left.empty() && left.front().layout == nullptr) {
      // Bit-fields share bytes.
      PodField& next = left.front();
      next = {field.name, field.offset, std::max(field.size, room + next.size), {},
              nullptr,    nullptr,      field.comment + ", " + next.comment};
    } else if (field.layout != nullptr && field.layout->kind == Kind::record) {
      add_members(*field.layout, field, left);
    } else if (room != 0) {
      fields.push_back(bytes_field(field.name, field.offset, room));
    }
  }
  return fields;
}

}  // namespace

std::vector<PodField> arrange_members(const Layout& type) {
  std::deque<PodField> members;
  add_members(type, {}, members);
  std::vector<PodField> fields(members.begin(), members.end());
  if (type.kind == Kind::record) {
    fields = without_overlaps(std::move(members), type.size);
  } else {
    llvm::stable_sort(fields, [](const auto& a, const auto& b) { return a.size > b.size; });
  }

  // The class's own members keep their names.
  llvm::StringMap<unsigned> taken;
  for (PodField& field : fields) {
    const bool is_own = field.member != nullptr && !field.member->name.empty() &&
                        field.member >= &type.members.front() &&
                        field.member <= &type.members.back();
    if (is_own) {
      take_name(taken, field.name);
    } else {
      field.member = nullptr;
    }
  }
  for (PodField& field : fields) {
    if (field.member == nullptr) field.name = take_name(taken, field.name);
    if (field.layout == nullptr) field.type = bytes_field("", 0, field.size).type;
  }
  return fields;
}

std::string short_name_of(const Layout& type) {
  std::string name;
  int depth = 0;
  bool starts_word = false;
  for (const char c : type.name) {
    if (llvm::StringRef("<([").contains(c)) ++depth;
    if (depth == 0 && c == ':') name.clear();
    if (depth == 0 && (llvm::isAlnum(c) || c == '_')) name = (starts_word ? "" : name) + c;
    starts_word = c == ' ';
    if (llvm::StringRef(">)]").contains(c)) --depth;
  }
  return name.empty() || !llvm::isASCII(type.name) || llvm::isDigit(name[0]) ? "unnamed" : name;
}

std::string take_name(llvm::StringMap<unsigned>& taken, const std::string& name) {
  std::string result = name;
  while (!taken.try_emplace(result, 1).second) {
    // A name with two underscores in a row is reserved.
    result = llvm::StringRef(name).rtrim('_').str() + "_" + std::to_string(++taken[name]);
  }
  return result;
}

}  // namespace cuctor

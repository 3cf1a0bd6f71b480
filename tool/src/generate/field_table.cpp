#include "generate/field_table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/copies.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

struct Row {
  const Layout* type;
  std::string path;
  uint64_t offset;
};

void list_rows(const Row& row, std::vector<Row>& rows) {
  const Layout& type = *row.type;
  if (!has_followed_pointer({&type})) return;
  if (type.members.empty()) return rows.push_back(row);
  if (type.kind == Kind::union_of && find_hidden_pointer({&type})) return;
  for (const auto& member :
       llvm::ArrayRef(type.members)
           .take_front(type.kind == Kind::union_of ? 1 : type.members.size())) {
    if (member.is_left_to_host) continue;
    list_rows({member.type, row.path + (member.name.empty() ? "" : ".") + member.name,
               row.offset + member.offset},
              rows);
  }
}

bool has_element(const Layout& type) {
  return type.kind == Kind::array ||
         (type.is_container() && type.kind != Kind::string && type.kind != Kind::bit_vector);
}

llvm::StringRef maker_of(Kind kind) {
  constexpr llvm::StringRef makers[] = {"pointer",    "text",   "function", "vtable",      "vector",
                                        "bit_vector", "string", "unique",   "unique_array"};
  return kind == Kind::array ? "array"
                             : makers[static_cast<int>(kind) - static_cast<int>(Kind::pointer)];
}

}  // namespace

std::string field_table(const std::string& name, const Layout& type) {
  // One list of rows serves every array and container of a type. It is known by its first row.
  llvm::MapVector<const Layout*, size_t> first_rows;
  std::vector<Row> table;
  const auto add_list = [&](const Layout* element) {
    if (!has_followed_pointer({element}) || !first_rows.insert({element, table.size()}).second)
      return;
    list_rows({element, "", 0}, table);
    table.push_back({});
  };
  add_list(&type);
  std::string text = "static constexpr cuctor::v1::Field " + name + "[] = {\n";
  for (size_t i = 0; i != table.size(); ++i) {
    const auto [part, path, offset] = Row(table[i]);
    if (part == nullptr) {
      text += "    cuctor::v1::Field::end(),\n";
      continue;
    }
    text += llvm::formatv("    cuctor::v1::Field::{0}({1}, {2}", maker_of(part->kind),
                          string_literal(path), offset);
    if (part->kind == Kind::array) text += ", " + std::to_string(part->count);
    if (part->kind == Kind::text || part->kind == Kind::string) {
      text += ", " + std::to_string(part->element->size);
    } else if (has_element(*part)) {
      add_list(part->element);
      text += llvm::formatv(", {{{0}, {1}, {2}}", part->element->size, part->element->alignment,
                            first_rows.contains(part->element)
                                ? std::to_string(first_rows[part->element])
                                : "cuctor::v1::plain");
    }
    text += "),\n";
  }
  return text + "};\n";
}

}  // namespace cuctor

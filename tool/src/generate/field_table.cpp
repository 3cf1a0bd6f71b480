#include "generate/field_table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

#include "generate/copies.h"
#include "generate/pod_members.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

/// A member with more rows gets a list of its own, so a table grows with the number of types.
constexpr size_t most_inlined_rows = 4;

/// It covers `count` times `width` bytes. With no type in its part, those are scalars; or if there
/// are none, it is the end of a list.
struct Row {
  Part part{nullptr};
  std::string path;
  uint64_t offset = 0;
  uint64_t count = 0;
  uint64_t width = 0;

  uint64_t end() const { return offset + count * width; }
  bool is(Kind kind) const { return part.type != nullptr && part.type->kind == kind; }
};

using Rows = std::vector<Row>;

bool is_number(const Layout& type) { return type.kind >= Kind::integer && type.kind < Kind::array; }

bool holds_address(const Part& part) { return part.type->holds_address(); }

llvm::StringRef maker_of(Kind kind) {
  constexpr llvm::StringRef makers[] = {"pointer", "text",    "link",       "function",
                                        "vtable",  "vector",  "bit_vector", "string",
                                        "chain",   "buckets", "unique",     "unique_array"};
  return kind == Kind::array ? "array"
                             : makers[static_cast<int>(kind) - static_cast<int>(Kind::pointer)];
}

class Table {
 public:
  explicit Table(bool is_checked) : is_checked_(is_checked) {}

  std::string write(const std::string& name, const Part& whole) {
    list_for(whole);
    std::string text;
    // Writing a row may add the list of its element.
    for (size_t i = 0; i != rows_.size(); ++i) {  // NOLINT(modernize-loop-convert)
      text += "    ::cuctor::Field::" + write_row(Row(rows_[i])) + ",\n";
    }
    return "static constexpr ::cuctor::Field " + name + "[] = {\n" + text + "};\n";
  }

 private:
  /// One list serves every member, array, container and pointer of a type. It is known by its
  /// first row.
  size_t list_for(const Part& part) {
    const auto [known, is_new] =
        lists_.try_emplace({part.type, part.is_left_to_host}, rows_.size());
    if (is_new) {
      llvm::append_range(rows_, rows_of(part));
      rows_.emplace_back();
    }
    return known->second;
  }

  const Rows& rows_of(const Part& part) {
    const auto [known, is_new] = known_rows_.try_emplace({part.type, part.is_left_to_host});
    Rows& merged = known->second;
    if (!is_new) return merged;
    Rows rows;
    add_rows(part, "", 0, rows);
    llvm::stable_sort(rows, [](const Row& a, const Row& b) {
      return std::tuple(a.offset, !a.is(Kind::record)) < std::tuple(b.offset, !b.is(Kind::record));
    });
    for (const Row& row : rows) {
      if (merged.empty() || !merge(merged.back(), row)) merged.push_back(row);
    }
    return merged;
  }

  /// Bit-fields share bytes, and a class shares its vtable pointer with its virtual base.
  static bool merge(Row& last, const Row& next) {
    if (last.part.type != nullptr || next.part.type != nullptr)
      return last.part.type != nullptr && next.part.type != nullptr && next.offset < last.end();
    if (last.width != next.width || last.end() < next.offset) return false;
    last.count = (std::max(last.end(), next.end()) - last.offset) / last.width;
    return true;
  }

  void add_member(const Part& part, const std::string& path, uint64_t offset, Rows& rows) {
    if (part.type->kind != Kind::record || part.is_unread)
      return add_rows(part, path, offset, rows);
    const Rows& inner = rows_of(part);
    if (inner.size() > most_inlined_rows)
      return rows.push_back({part, path, offset, 1, inner.back().end()});
    for (const Row& row : inner)
      rows.push_back({row.part, path + row.path, offset + row.offset, row.count, row.width});
  }

  void add_rows(const Part& part, const std::string& path, uint64_t offset, Rows& rows) {
    const Layout& type = *part.type;
    const auto add_scalars = [&](uint64_t width) {
      if (type.size != 0) rows.push_back({{nullptr}, "", offset, type.size / width, width});
    };
    const Layout* innermost = &type;
    while (innermost->kind == Kind::array) innermost = innermost->element;
    if (part.is_unread || type.size == 0) return;

    if (is_number(*innermost)) {
      add_scalars(std::min(innermost->size,
                           innermost->alignment < word_size ? innermost->size : word_size));
    } else if (type.kind == Kind::union_of) {
      const bool is_pointer = has_followed_pointer(part) && !find_hidden_pointer(part);
      is_pointer ? add_rows(part / type.members.front(), path, offset, rows)
                 : add_scalars(type.alignment);
    } else if (type.is_optional && find_followed(part, holds_address)) {
      rows.push_back({part, path, offset, 1, type.members.back().offset + 1});
    } else if (type.kind == Kind::record) {
      for (const Layout::Member& member : type.members) {
        if (member.bits != 0) {
          rows.push_back(
              {{nullptr}, "", offset + member.offset, (member.first_bit + member.bits + 7) / 8, 1});
        } else {
          add_member(part / member, path + (member.name.empty() ? "" : ".") + member.name,
                     offset + member.offset, rows);
        }
      }
    } else if (type.kind == Kind::array || part.is_followed()) {
      rows.push_back({part, path, offset, 1, type.size});
    } else if (!is_checked_) {
      add_scalars(word_size);
    }
  }

  std::string write_row(const Row& row) {
    if (row.part.type == nullptr) {
      return row.count == 0
                 ? "end()"
                 : llvm::formatv("scalars({0}, {1}, {2})", row.offset, row.count, row.width).str();
    }
    const Layout& type = *row.part.type;
    if (type.is_optional) {
      return llvm::formatv("optional({0}, {1}, {2}, {3})", string_literal(row.path), row.offset,
                           row.width - 1, list_for(row.part / type.members.front()));
    }
    if (type.kind == Kind::record) {
      return llvm::formatv("record({0}, {1}, {2}, {3})", string_literal(row.path), row.offset,
                           row.width, list_for(row.part));
    }
    std::string text =
        llvm::formatv("{0}({1}, {2}", maker_of(type.kind), string_literal(row.path), row.offset);
    if (type.kind == Kind::array) text += ", " + std::to_string(type.count);
    if (type.kind == Kind::text || type.kind == Kind::string) {
      text += ", " + std::to_string(type.element->size);
    } else if (type.kind != Kind::function && type.kind != Kind::vtable &&
               type.kind != Kind::bit_vector && type.kind != Kind::link) {
      text += ", " + write_element(row.part);
    }
    return text + ")";
  }

  std::string write_element(Part holder) {
    const Kind kind = holder.type->kind;
    const Layout& element = *(holder.type = holder.type->element);
    if (kind != Kind::array &&
        (element.size == 0 || (kind == Kind::pointer && !is_copyable_target(element))))
      return "{0, 1, ::cuctor::plain}";
    const auto is_own_vtable = [](const Part& part) { return part.type->kind == Kind::vtable; };
    const bool is_dynamic = element.is_dynamic && (kind == Kind::pointer || kind == Kind::unique) &&
                            find_followed(holder, is_own_vtable);
    return llvm::formatv("{{{0}, {1}, {2}}", element.size, element.alignment,
                         is_number(element) ? "::cuctor::plain"
                         : is_dynamic       ? "::cuctor::dynamic"
                                            : std::to_string(list_for(holder)));
  }

  bool is_checked_;
  Rows rows_;
  std::map<std::pair<const Layout*, bool>, Rows> known_rows_;
  std::map<std::pair<const Layout*, bool>, size_t> lists_;
};

}  // namespace

bool is_copyable_target(const Layout& type) {
  Part target{&type};
  target.skips_unread = true;
  return type.size != 0 && !find_hidden_pointer(target) &&
         !find_followed(target, Kind::long_double);
}

std::string FieldTables::name_of(const Part& whole, bool is_checked) {
  const auto [known, is_new] =
      names_.try_emplace({whole.type, whole.is_left_to_host, whole.skips_unread, is_checked});
  if (is_new) {
    const Layout* item = whole.type;
    while (item->kind == Kind::array) item = item->element;
    known->second = take_name(taken_, "cuctor_fields_" + short_name_of(*item));
    text_ += Table(is_checked).write(known->second, whole);
  }
  return known->second;
}

}  // namespace cuctor

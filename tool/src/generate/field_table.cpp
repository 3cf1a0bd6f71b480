#include "generate/field_table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

#include "generate/copies.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

constexpr uint64_t word_size = 8;

/// With no type in its part, `count` scalars of `width` bytes; or the end of a list, if none.
struct Row {
  Part part{nullptr};
  std::string path;
  uint64_t offset = 0;
  uint64_t count = 0;
  uint64_t width = 0;

  uint64_t end() const { return offset + count * width; }
};

bool is_number(const Layout& type) { return type.kind >= Kind::integer && type.kind < Kind::array; }

llvm::StringRef maker_of(Kind kind) {
  constexpr llvm::StringRef makers[] = {"pointer",    "text",   "function", "vtable",      "vector",
                                        "bit_vector", "string", "unique",   "unique_array"};
  return kind == Kind::array ? "array"
                             : makers[static_cast<int>(kind) - static_cast<int>(Kind::pointer)];
}

class Table {
 public:
  explicit Table(bool is_checked) : is_checked_(is_checked) {}

  std::string write(const std::string& name, const Part& whole) {
    list_for(whole);
    std::string text = "static constexpr ::cuctor::Field " + name + "[] = {\n";
    // Writing a row may add the list of its element.
    for (size_t i = 0; i != rows_.size(); ++i) {  // NOLINT(modernize-loop-convert)
      text += "    ::cuctor::Field::" + write_row(Row(rows_[i])) + ",\n";
    }
    return text + "};\n";
  }

 private:
  /// One list serves every array, container and pointer of a type. It is known by its first row.
  size_t list_for(const Part& part) {
    const auto [known, is_new] =
        lists_.try_emplace({part.type, part.is_left_to_host}, rows_.size());
    if (!is_new) return known->second;
    std::vector<Row> rows;
    add_rows(part, "", 0, rows);
    llvm::stable_sort(rows, [](const Row& a, const Row& b) { return a.offset < b.offset; });
    const size_t first = rows_.size();
    for (const Row& row : rows) {
      if (rows_.size() == first || !merge(rows_.back(), row)) rows_.push_back(row);
    }
    rows_.emplace_back();
    return first;
  }

  /// Bit-fields share bytes, and a class shares its vtable pointer with its virtual base.
  static bool merge(Row& last, const Row& next) {
    if (last.part.type != nullptr || next.part.type != nullptr)
      return last.part.type != nullptr && next.part.type != nullptr && last.offset == next.offset;
    if (last.width != next.width || last.end() < next.offset) return false;
    last.count = (std::max(last.end(), next.end()) - last.offset) / last.width;
    return true;
  }

  void add_rows(const Part& part, const std::string& path, uint64_t offset,
                std::vector<Row>& rows) {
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
    } else if (type.kind == Kind::record) {
      for (const Layout::Member& member : type.members) {
        if (member.bits != 0) {
          rows.push_back(
              {{nullptr}, "", offset + member.offset, (member.first_bit + member.bits + 7) / 8, 1});
        } else {
          add_rows(part / member, path + (member.name.empty() ? "" : ".") + member.name,
                   offset + member.offset, rows);
        }
      }
    } else if (type.kind == Kind::array || part.is_followed()) {
      rows.push_back({part, path, offset});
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
    std::string text =
        llvm::formatv("{0}({1}, {2}", maker_of(type.kind), string_literal(row.path), row.offset);
    if (type.kind == Kind::array) text += ", " + std::to_string(type.count);
    if (type.kind == Kind::text || type.kind == Kind::string) {
      text += ", " + std::to_string(type.element->size);
    } else if (type.kind != Kind::function && type.kind != Kind::vtable &&
               type.kind != Kind::bit_vector) {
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
  std::vector<Row> rows_;
  std::map<std::pair<const Layout*, bool>, size_t> lists_;
};

}  // namespace

bool is_copyable_target(const Layout& type) {
  Part target{&type};
  target.skips_unread = true;
  return type.size != 0 && !find_hidden_pointer(target) &&
         !find_followed(target, Kind::long_double);
}

std::string field_table(const std::string& name, const Part& whole, bool is_checked) {
  return Table(is_checked).write(name, whole);
}

}  // namespace cuctor

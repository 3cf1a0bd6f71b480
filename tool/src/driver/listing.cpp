#include "driver/listing.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

#include <array>

namespace cuctor {
namespace {

using Row = std::array<std::string, 6>;
constexpr size_t size_column = 3;

size_t width_of(llvm::StringRef text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

void print_table(const ListedFile& file, llvm::raw_ostream& out) {
  if (file.plan->decisions.empty()) {
    out << file.path << ": no device objects\n";
    return;
  }
  std::vector<Row> rows = {{"PLACE", "OBJECT", "MEMORY", "BYTES", "STRATEGY", "REASON"}};
  for (const Decision& decision : file.plan->decisions) {
    const Object& object = *decision.object;
    rows.push_back({object.place.file + ":" + std::to_string(object.place.line), object.name,
                    name_of(object.memory).str(), std::to_string(object.layout->size),
                    name_of(decision.strategy).str(), describe(decision)});
  }
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      out << (i == size_column ? padding + row[i] : row[i] + padding) << "  ";
    }
    out << row.back() << '\n';
  }
  out << llvm::formatv("{0}: constant bank: {1} of {2} bytes ({3:P1})\n", file.path,
                       file.plan->constant_bytes, constant_bank_size,
                       static_cast<double>(file.plan->constant_bytes) / constant_bank_size);
}

void write_json(const ListedFile& file, llvm::json::OStream& json) {
  const auto text = [&](llvm::StringRef key, llvm::StringRef value) {
    json.attribute(key, llvm::json::isUTF8(value) ? value.str() : llvm::json::fixUTF8(value));
  };
  text("file", file.path);
  json.attributeArray("objects", [&] {
    for (const Decision& decision : file.plan->decisions) {
      const Object& object = *decision.object;
      json.object([&] {
        text("name", object.name);
        text("file", object.place.file);
        json.attribute("line", object.place.line);
        json.attribute("column", object.place.column);
        text("memory", name_of(object.memory));
        json.attribute("size", object.layout->size);
        text("strategy", name_of(decision.strategy));
        json.attribute("folded", decision.is_folded);
        text("reason", describe(decision));
      });
    }
  });
  json.attributeObject("constant_bank", [&] {
    json.attribute("used", file.plan->constant_bytes);
    json.attribute("limit", constant_bank_size);
  });
}

}  // namespace

void print_listing(llvm::ArrayRef<ListedFile> files, ListFormat format, llvm::raw_ostream& out) {
  if (format == ListFormat::text) {
    llvm::interleave(files, out, [&](const ListedFile& file) { print_table(file, out); }, "\n");
    return;
  }
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", 1);
    json.attributeArray("files", [&] {
      for (const ListedFile& file : files) json.object([&] { write_json(file, json); });
    });
  });
  out << '\n';
}

}  // namespace cuctor

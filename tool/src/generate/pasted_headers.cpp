#include "generate/pasted_headers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

#include "generate/macros.h"
#include "support/files.h"

namespace cuctor {
namespace {

/// Those that need no library. Each comes after those that it includes, so a name belongs to the
/// first that has it.
constexpr llvm::StringRef free_headers[] = {
    "reference.h",      "baked.h",        "layout.h",     "storage.h",  "fields.h", "lifetime.h",
    "function_scope.h", "construction.h", "relocation.h", "unmarked.h", "library.h"};

void add_used_names(llvm::StringRef code, llvm::StringSet<>& names) {
  for (const llvm::StringRef start : {"cuctor::", "CUCTOR_"}) {
    for (size_t at = 0; (at = code.find(start, at)) != llvm::StringRef::npos; at += start.size()) {
      const llvm::StringRef name = code.substr(at + (start.ends_with(":") ? start.size() : 0));
      names.insert(name.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }));
    }
  }
}

struct FreeHeader {
  std::string code;
  llvm::StringSet<> includes;
  bool is_needed = false;
};

FreeHeader read_header(llvm::StringRef text) {
  FreeHeader header;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front("#include \"")) {
      header.includes.insert(line.rtrim("\"\r"));
    } else if (line = line.split("//").first.rtrim(); !line.empty() && line != "#pragma once") {
      header.code += line.str() + "\n";
    }
  }
  return header;
}

}  // namespace

llvm::Expected<std::string> read_all_headers(const std::string& folder) {
  std::vector<std::string> paths = {join_path(folder, "cuctor/generated.h")};
  std::error_code code;
  for (llvm::sys::fs::directory_iterator entry(join_path(folder, "cuctor/detail"), code), end;
       entry != end && !code; entry.increment(code))
    paths.push_back(entry->path());
  llvm::sort(paths);
  std::string all;
  for (const std::string& path : paths) {
    auto text = read_file(path);
    if (!text) return text.takeError();
    all += *text;
  }
  return all;
}

llvm::Expected<std::string> paste_headers(llvm::ArrayRef<llvm::StringRef> code,
                                          const std::string& folder) {
  llvm::StringSet<> used;
  for (const llvm::StringRef text : code) add_used_names(text, used);
  std::vector<FreeHeader> headers;
  for (const llvm::StringRef name : free_headers) {
    auto text = read_file(join_path(join_path(folder, "cuctor/detail"), name));
    if (!text) return text.takeError();
    FreeHeader& header = headers.emplace_back(read_header(*text));
    for_each_identifier(header.code,
                        [&](llvm::StringRef word) { header.is_needed |= used.erase(word); });
  }
  std::string text;
  llvm::StringSet<> included;
  for (size_t i = headers.size(); i-- != 0;) {
    if (!headers[i].is_needed && !included.contains(free_headers[i])) continue;
    text.insert(0, headers[i].code);
    included.insert_range(headers[i].includes.keys());
  }
  return text.empty() ? text : "// What the generated code below is written against.\n" + text;
}

}  // namespace cuctor

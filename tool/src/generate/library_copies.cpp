#include "generate/library_copies.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include "support/diagnostic.h"

namespace cuctor {
namespace {

/// By their offsets.
using Additions = std::map<unsigned, llvm::StringRef>;

std::string with_additions(llvm::StringRef text, const Additions& additions) {
  std::string result;
  unsigned done = 0;
  for (const auto& [offset, addition] : additions)
    result += (text.slice(std::exchange(done, offset), offset) + addition).str();
  return result + text.substr(done).str();
}

}  // namespace

// Unlike attributes, these pragmas leave a user's specializations of the function valid.
Insertions mark_for_both_sides(const LibraryCalls& library) {
  Insertions insertions;
  for (const auto& [begin, end] : library.marks) {
    insertions[begin] += R"( _Pragma("clang force_cuda_host_device begin") )";
    insertions[end] += R"( _Pragma("clang force_cuda_host_device end") )";
  }
  return insertions;
}

llvm::Error add_library_copies(const Sources& sources, const Insertions& insertions,
                               const std::string& signature, Output& output) {
  std::map<std::string, Additions> headers;
  for (const auto& [position, text] : insertions) {
    const Source& source = sources[position.source];
    if (source.origin == Source::Origin::toolchain)
      headers[source.real_path][position.offset] = text;
  }
  if (headers.empty()) return llvm::Error::success();
  if (output.files.front().path.empty()) {
    return input_error(
        "Clang needs copies of the C++ library's headers for this source, which "
        "standard output has no room for",
        "give -o or --out-dir, and they go beside the output");
  }
  const std::string directory = header_directory_of(output.files.front().path);
  // That header must come before any that the command line includes.
  std::string options = "# " + signature + "-include cuctor/detail/library.h\n";
  llvm::raw_string_ostream out(options);
  for (const auto& [number, entry] : llvm::enumerate(headers)) {
    const auto& [original, additions] = entry;
    auto text = read_file(original);
    if (!text) return text.takeError();
    const std::string name =
        llvm::formatv("library{0}.{1}", number + 1, llvm::sys::path::filename(original));
    output.files.push_back({join_path(directory, name),
                            "// " + signature + "#line 1\n" + with_additions(*text, additions)});
    out << "-Xclang -remap-file -Xclang ";
    llvm::sys::printArg(out, (llvm::Twine(original) + ";<CFGDIR>/" + name).str(), /*Quote=*/true);
    out << '\n';
  }
  output.configuration = join_path(directory, "clang.cfg");
  output.files.push_back({output.configuration, std::move(options)});
  return llvm::Error::success();
}

}  // namespace cuctor

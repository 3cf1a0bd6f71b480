#include "analysis/frontend/input_limits.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "support/diagnostic.h"

namespace cuctor {
namespace {

/// Source text starts with ASCII, which wide encodings pad with zero bytes.
llvm::StringRef wide_encoding_of(llvm::StringRef text) {
  if (text.size() < 4) return "";
  const bool has_mark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const size_t zeros = text.take_front(4).count('\0');
  if (zeros == 3 || (zeros == 2 && (has_mark || text.substr(2, 2) == "\xFE\xFF"))) return "UTF-32";
  return has_mark || zeros == 2 ? "UTF-16" : "";
}

}  // namespace

llvm::Error check_source(const std::string& path) {
  const auto cannot_read = [&](const llvm::Twine& cause, const llvm::Twine& way_out = "") {
    return input_error("cannot read " + quote(path) + ": " + cause, way_out);
  };
  llvm::sys::fs::file_status status;
  if (const std::error_code error = llvm::sys::fs::status(path, status)) {
    return cannot_read(error.message());
  }
  if (is_directory(status)) return cannot_read("it is a directory");
  if (!is_regular_file(status)) return cannot_read("it is not a regular file");
  if (status.getSize() > largest_source) {
    return cannot_read(
        "it is larger than the limit of " + llvm::Twine(largest_source >> 20) + " MiB",
        "split it, or load its data at run time");
  }
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return cannot_read(buffer.getError().message());
  const llvm::StringRef encoding = wide_encoding_of((*buffer)->getBuffer());
  if (!encoding.empty()) return cannot_read("it is encoded as " + encoding, "save it as UTF-8");
  return llvm::Error::success();
}

}  // namespace cuctor

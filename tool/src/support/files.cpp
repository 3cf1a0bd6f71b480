#include "support/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <vector>

#include "support/diagnostic.h"

namespace cuctor {
namespace {

namespace fs = llvm::sys::fs;

llvm::Error cannot_write(const std::string& path, const std::string& cause) {
  return input_error("cannot write " + quote(path) + ": " + cause);
}

bool holds(const File& file) {
  if (!fs::is_regular_file(file.path)) return false;
  const auto buffer = llvm::MemoryBuffer::getFile(file.path);
  return buffer && (*buffer)->getBuffer() == file.text;
}

llvm::Error write_to(llvm::raw_fd_ostream& out, const File& file) {
  out << file.text;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error ? cannot_write(file.path, error.message()) : llvm::Error::success();
}

/// For /dev/null, a pipe and the like, which a rename would destroy.
llvm::Error write_in_place(const File& file) {
  std::error_code error;
  llvm::raw_fd_ostream out(file.path, error);
  return error ? cannot_write(file.path, error.message()) : write_to(out, file);
}

class Staging {
 public:
  ~Staging() {
    // Only a failure that is already being reported leaves files here.
    for (Entry& entry : entries_) llvm::consumeError(entry.temporary.discard());
  }

  llvm::Error add(const File& file) {
    const std::string target = resolve(file.path);
    auto temporary = create_beside(target);
    if (!temporary) return cannot_write(file.path, llvm::toString(temporary.takeError()));
    entries_.push_back({std::move(*temporary), target});
    llvm::raw_fd_ostream out(entries_.back().temporary.FD, /*shouldClose=*/false);
    return write_to(out, file);
  }

  llvm::Error commit() {
    while (!entries_.empty()) {
      Entry entry = std::move(entries_.back());
      entries_.pop_back();
      if (auto error = entry.temporary.keep(entry.target)) {
        return cannot_write(entry.target, llvm::toString(std::move(error)));
      }
    }
    return llvm::Error::success();
  }

 private:
  struct Entry {
    fs::TempFile temporary;
    std::string target;
  };

  static llvm::Expected<fs::TempFile> create_beside(const std::string& target) {
    // TempFile replaces every '%' in its model, so climb to a directory whose path has none.
    llvm::StringRef directory = llvm::sys::path::parent_path(target);
    while (directory.contains('%')) directory = llvm::sys::path::parent_path(directory);
    return fs::TempFile::create(join_path(directory, ".cuctor-%%%%%%%%.tmp"));
  }

  std::vector<Entry> entries_;
};

}  // namespace

llvm::Expected<std::string> read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return input_error("cannot read " + quote(path) + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

llvm::Error write_files(llvm::ArrayRef<File> files) {
  Staging staging;
  for (const File& file : files) {
    if (holds(file)) continue;
    const bool is_special = fs::exists(file.path) && !fs::is_regular_file(file.path);
    if (auto error = is_special ? write_in_place(file) : staging.add(file)) return error;
  }
  return staging.commit();
}

llvm::Error make_directories(const std::string& path) {
  if (path.empty()) return llvm::Error::success();
  const auto lock = hold_back_signals();
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) return llvm::Error::success();
  return input_error("cannot create the directory " + quote(path) + ": " + error.message());
}

std::string join_path(llvm::StringRef directory, llvm::StringRef path) {
  return (std::filesystem::path(directory.str()) / path.str()).string();
}

std::string resolve(llvm::StringRef path) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(path.empty() ? "." : path.str(), error);
  const auto resolved = std::filesystem::weakly_canonical(absolute, error);
  return (error ? absolute : resolved).string();
}

std::string relative(llvm::StringRef path, llvm::StringRef directory) {
  const std::filesystem::path target =
      join_path(resolve(llvm::sys::path::parent_path(path)), llvm::sys::path::filename(path));
  return target.lexically_relative(resolve(directory)).string();
}

std::string common_folder(llvm::StringRef first, llvm::StringRef second) {
  std::filesystem::path folder = resolve(llvm::sys::path::parent_path(first));
  const std::string other = resolve(llvm::sys::path::parent_path(second));
  while (!is_within(other, folder.string()) && folder.has_relative_path())
    folder = folder.parent_path();
  return folder.string();
}

std::string name_from(llvm::StringRef directory, llvm::StringRef path) {
  const bool is_outside = common_folder(join_path(directory, "."), path) == "/";
  return is_outside ? "/" + relative(path, "/") : relative(path, directory);
}

bool is_within(llvm::StringRef path, llvm::StringRef directory) {
  return !directory.empty() && path.consume_front(directory.rtrim('/')) &&
         (path.empty() || path.front() == '/');
}

std::string map_prefix(llvm::StringRef path, llvm::ArrayRef<PrefixMap> maps) {
  for (const PrefixMap& map : llvm::reverse(maps)) {
    if ((map.use == "file" || map.use == "macro") && path.consume_front(map.from))
      return map.to + path.str();
  }
  return path.str();
}

llvm::Expected<ScratchDirectory> ScratchDirectory::create() {
  const auto lock = hold_back_signals();
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  // createUniqueDirectory would replace each '%' in the parent.
  std::string path = join_path(resolve(parent), "cuctor-XXXXXX");
  if (mkdtemp(path.data()) == nullptr)
    return input_error("cannot create a temporary directory in " + quote(parent) + ": " +
                       llvm::errnoAsErrorCode().message());
  return ScratchDirectory(std::move(path));
}

ScratchDirectory::ScratchDirectory(std::string path)
    : path_(std::move(path)), cleanup_(std::make_unique<Cleanup>([path = path_] {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
      })) {}

}  // namespace cuctor

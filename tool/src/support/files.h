// Reading, writing and naming files.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

#include "support/signals.h"

namespace cuctor {

struct File {
  std::string path;
  std::string text;
};

llvm::Expected<std::string> read_file(const std::string& path);

/// Writes the files whose bytes differ from what is on disk. All are staged before any is put in
/// place, each by a rename, so a failure or a kill leaves no file half written.
llvm::Error write_files(llvm::ArrayRef<File> files);

llvm::Error make_directories(const std::string& path);

/// `path` if it is absolute, or else `directory/path`.
std::string join_path(llvm::StringRef directory, llvm::StringRef path);

/// The absolute path with symbolic links resolved, as far as it exists.
std::string resolve(llvm::StringRef path);

/// The way from `directory` to `path`. The last component of `path` stays as it is, because a
/// header's own includes are found beside the link to it, not beside its target.
std::string relative(llvm::StringRef path, llvm::StringRef directory);

/// The deepest folder that holds both files.
std::string common_folder(llvm::StringRef first, llvm::StringRef second);

/// A name for `path` that survives a move of the tree around `directory`: the way from there, or
/// the absolute path if the two share only the root.
std::string name_from(llvm::StringRef directory, llvm::StringRef path);

/// Whether `path` is `directory` or lies under it, by their text.
bool is_within(llvm::StringRef path, llvm::StringRef directory);

/// One of GCC's -ffile-prefix-map and its kin: names that start with `from` get `to` in its place.
struct PrefixMap {
  std::string from, to;
  /// "file" for all uses of a name, or "macro", "debug" or "profile".
  std::string use = "file";
};

/// What `__FILE__` is in the file `path`. The last map that fits is the one that counts.
std::string map_prefix(llvm::StringRef path, llvm::ArrayRef<PrefixMap> maps);

/// A directory that is removed, with all that it holds, at the end of its scope or on a signal.
class ScratchDirectory {
 public:
  static llvm::Expected<ScratchDirectory> create();
  explicit ScratchDirectory(std::string path);

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::unique_ptr<Cleanup> cleanup_;
};

}  // namespace cuctor

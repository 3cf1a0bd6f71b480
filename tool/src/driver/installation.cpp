#include "driver/installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {
namespace {

/// Sorted. A folder that cannot be read has none.
std::vector<std::string> entries_of(const std::string& folder, llvm::StringRef prefix) {
  std::vector<std::string> paths;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (llvm::sys::path::filename(entry->path()).starts_with(prefix))
      paths.push_back(entry->path());
  }
  llvm::sort(paths);
  return paths;
}

}  // namespace

Installation::Installation(std::string executable)
    : executable_(std::move(executable)),
      root_(llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable_))) {}

std::string Installation::private_path(llvm::StringRef name) const {
  return join_path(join_path(root_, "lib/cuctor"), name);
}

llvm::Expected<std::string> Installation::cmake_directory() const {
  std::string directory = join_path(root_, "lib/cmake/cuctor");
  if (llvm::sys::fs::is_directory(directory)) return directory;
  return input_error("there is no CMake package in " + quote(directory),
                     "install cuctor, as by 'cmake --install', and ask the installed command");
}

std::optional<std::string> Installation::wheel_toolkit() const {
  std::optional<std::string> newest;
  for (const std::string& python : entries_of(join_path(root_, "lib"), "python3")) {
    for (const std::string& toolkit : entries_of(python + "/site-packages/nvidia", "cu")) {
      if (llvm::sys::fs::can_execute(toolkit + "/bin/nvcc")) newest = toolkit + "/bin";
    }
  }
  return newest;
}

Arguments Installation::compile_flags() const { return {"-I" + include_directory()}; }

llvm::Expected<Arguments> Installation::link_flags() const {
  auto listed = read_file(private_path("link-flags"));
  if (!listed) {
    return llvm::joinErrors(input_error("cuctor's runtime is not installed beside it"),
                            listed.takeError());
  }
  Arguments flags;
  for (const llvm::StringRef flag : llvm::split(*listed, '\n')) {
    if (!flag.empty()) llvm::append_values(flags, "-Xlinker", flag.str());
  }
  llvm::append_values(flags, "-Xlinker", "--plugin=" + private_path("link-plugin.so"));
  llvm::append_values(flags, "-L" + private_path("lib"), "-lcuctor");
  return flags;
}

}  // namespace cuctor

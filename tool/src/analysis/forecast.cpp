#include "analysis/forecast.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "findings/sources.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr size_t most_files = 32;

std::vector<std::string> users_directories(const Passes& passes) {
  std::vector<std::string> directories;
  for (const auto& [flag, value] : llvm::zip(passes.host, llvm::drop_begin(passes.host))) {
    if ((flag == "-I" || flag == "-isystem") &&
        !llvm::is_contained(passes.toolkit_directories, resolve(value))) {
      directories.push_back(value);
    }
  }
  return directories;
}

/// Empty if the line includes nothing.
llvm::StringRef included_name(llvm::StringRef line) {
  for (const llvm::StringRef word : {"#", "include"}) {
    line = line.ltrim();
    if (!line.consume_front(word)) return {};
  }
  return line.ltrim().substr(1).take_until([](char c) { return c == '>' || c == '"'; });
}

}  // namespace

bool may_meet_architecture(const std::string& path, const Passes& passes) {
  std::vector<std::string> directories = users_directories(passes);
  directories.emplace(directories.begin());
  std::vector<std::string> files = {path};
  for (size_t next = 0; next != files.size(); ++next) {
    const std::string text = llvm::expectedToOptional(read_file(files[next])).value_or("");
    if (mentions_architecture(text)) return true;
    directories.front() = llvm::sys::path::parent_path(files[next]);
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      const llvm::StringRef name = included_name(line);
      if (name.empty() || files.size() == most_files) continue;
      for (const std::string& directory : directories) {
        const std::string header = join_path(directory, name);
        if (!llvm::sys::fs::is_regular_file(header)) continue;
        if (!llvm::is_contained(files, header)) files.push_back(header);
        break;
      }
    }
  }
  return false;
}

}  // namespace cuctor

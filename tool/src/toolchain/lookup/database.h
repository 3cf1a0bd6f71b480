#pragma once

#include "toolchain/lookup/lookup.h"

namespace clang::tooling {
class CompilationDatabase;
}

namespace cuctor {

/// A build's compile_commands.json.
class Database {
 public:
  /// `path` is the file, or the directory that holds it.
  static llvm::Expected<Database> load(const std::string& path);

  /// The command that compiles `source`, less any launcher, followed by `extra_flags`.
  llvm::Expected<std::unique_ptr<Toolchain>> toolchain_for(const std::string& source,
                                                           const Arguments& extra_flags) const;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<const clang::tooling::CompilationDatabase> commands_;
};

}  // namespace cuctor

#include "toolchain/lookup/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "support/files.h"

namespace cuctor {

llvm::Expected<Database> Database::load(const std::string& path) {
  Database database;
  database.path_ =
      llvm::sys::fs::is_directory(path) ? join_path(path, "compile_commands.json") : path;
  std::string cause;
  database.commands_ = clang::tooling::JSONCompilationDatabase::loadFromFile(
      database.path_, cause, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database.commands_) {
    return input_error("cannot read " + quote(database.path_) + ": " + cause,
                       "CMake writes it when CMAKE_EXPORT_COMPILE_COMMANDS is ON");
  }
  return database;
}

llvm::Expected<std::unique_ptr<Toolchain>> Database::toolchain_for(
    const std::string& source, const Arguments& extra_flags) const {
  // The database's own lookup matches file names first, and so misses a link with another name.
  for (const std::string& listed : commands_->getAllFiles()) {
    if (!llvm::sys::fs::equivalent(listed, source)) continue;
    for (const clang::tooling::CompileCommand& entry : commands_->getCompileCommands(listed)) {
      const auto compiler = llvm::find_if(entry.CommandLine, [](llvm::StringRef word) {
        return llvm::sys::path::filename(word).starts_with("nvcc") || is_compiler(word);
      });
      if (compiler == entry.CommandLine.end()) continue;
      Arguments arguments(compiler + 1, entry.CommandLine.end());
      llvm::append_range(arguments, extra_flags);
      return make_toolchain(*compiler, arguments, entry.Directory);
    }
  }
  return input_error(quote(path_) + " has no nvcc or Clang command for " + quote(source),
                     "add the file to the build, or give its flags after '--' instead of -p");
}

}  // namespace cuctor

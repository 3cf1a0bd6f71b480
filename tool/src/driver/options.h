// cuctor's own command line.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

#include "support/process.h"

namespace cuctor {

enum class ListFormat { text, json };

/// What an output calls the user's files.
enum class Names {
  portable,  ///< From the folder that holds both the source and the output.
  given,     ///< As the command line does.
  relative,  ///< From the current folder.
};

struct Options {
  bool help = false;
  bool version = false;
  bool cflags = false;
  bool libs = false;
  bool clangd = false;
  bool cmake_directory = false;

  std::optional<ListFormat> list;
  bool bake = false;
  unsigned bake_seconds = 10;
  bool shared = false;
  /// Absent: only on a terminal.
  std::optional<bool> colour;

  // As a standalone command.
  std::vector<std::string> files;
  std::string output;
  std::string output_directory;
  std::string build_directory;
  std::string depfile;
  std::string compiler;
  /// Under --no-runtime, the function that uploads the objects.
  std::string upload_function;
  bool device_only = false;
  std::optional<Names> names;
  bool check = false;
  /// The command line without --check.
  Arguments update_arguments;
  /// Only a fixture's mark sets this.
  bool expects_refusal = false;
  unsigned jobs = 0;
  Arguments compiler_flags;

  // As a wrapper.
  /// Any launchers, then the compiler and its arguments.
  Arguments command;
  bool keep = false;

  bool is_query() const { return help || version || cflags || libs || clangd || cmake_directory; }
};

/// `arguments` does not include the program's name.
llvm::Expected<Options> parse_options(llvm::ArrayRef<std::string> arguments);

/// Adds the words of a `// cuctor-fixture:` line to the command's options.
llvm::Error apply_fixture_mark(llvm::ArrayRef<std::string> words, Options& options);

void print_help(llvm::raw_ostream& out);

}  // namespace cuctor

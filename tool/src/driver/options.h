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

struct Options {
  bool help = false;
  bool version = false;
  bool cflags = false;
  bool libs = false;
  bool clangd = false;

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
  bool check = false;
  unsigned jobs = 0;
  Arguments compiler_flags;

  // As a wrapper.
  /// Any launchers, then the compiler and its arguments.
  Arguments command;
  bool keep = false;

  bool is_query() const { return help || version || cflags || libs || clangd; }
};

/// `arguments` does not include the program's name.
llvm::Expected<Options> parse_options(llvm::ArrayRef<std::string> arguments);

void print_help(llvm::raw_ostream& out);

}  // namespace cuctor

// The words of an nvcc command line.
#pragma once

#include <optional>

#include "toolchain/nvcc/options.h"

namespace cuctor {

/// The arguments in NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS, which then leaves the environment, so
/// that they reach only the commands that they suit.
Arguments take_flags_from(const char* variable);

class NvccCommand {
 public:
  /// Reads the arguments that follow `nvcc`. Options files are read from `directory`, and count as
  /// if written in place; one that cannot be read is left for nvcc to report.
  NvccCommand(llvm::ArrayRef<std::string> arguments, std::string directory);

  const std::string& directory() const { return directory_; }
  Request request() const;

  /// Options go by their short names: "-o", "-MD".
  bool has(llvm::StringRef option) const { return last_value(option).has_value(); }
  std::optional<std::string> last_value(llvm::StringRef option) const;
  /// Every value of an option that takes comma-separated lists.
  std::vector<std::string> values(llvm::StringRef option) const;

  /// With the options files expanded.
  Arguments arguments(const CommandChanges& changes = {}) const;
  /// The arguments that decide how a source is compiled: no inputs, outputs, phase or depfiles.
  Arguments compile_flags(llvm::ArrayRef<llvm::StringRef> except = {}) const;

 private:
  /// An option with its value, or an input.
  struct Item {
    /// The short name. Empty for an input.
    std::string option;
    std::string value;
    Arguments words;
  };

  void read(llvm::ArrayRef<std::string> arguments, unsigned depth);
  bool read_options_files(llvm::StringRef list, unsigned depth);

  std::string directory_;
  std::vector<Item> items_;
  std::vector<std::string> options_files_;
};

}  // namespace cuctor

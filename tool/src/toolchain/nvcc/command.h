// An nvcc command line: what it makes, from which sources.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"

namespace cuctor {

class NvccCommand {
 public:
  enum class Product {
    nothing_compiled,  ///< -E, -M, --version, --dryrun and the like.
    device_code,       ///< -cubin, -ptx, -fatbin, -optix-ir: there is no host code.
    unlinked,          ///< Objects, an archive or a device link.
    binary,            ///< A program or a shared library.
  };

  /// Reads the arguments that follow `nvcc`. Options files are read from `directory`, and count as
  /// if written in place; one that cannot be read is left for nvcc to report.
  NvccCommand(std::string nvcc, llvm::ArrayRef<std::string> arguments, std::string directory = "");

  const std::string& nvcc() const { return nvcc_; }
  /// Where the command runs. Empty for the current directory.
  const std::string& directory() const { return directory_; }

  Product product() const;
  bool has_inputs() const;
  /// The inputs that nvcc compiles as CUDA.
  std::vector<std::string> cuda_sources() const;

  const std::vector<std::string>& options_files() const { return options_files_; }

  /// Options go by their short names: "-o", "-MD".
  bool has(llvm::StringRef option) const;
  std::optional<std::string> last_value(llvm::StringRef option) const;
  /// Every value of an option that takes comma-separated lists.
  std::vector<std::string> values(llvm::StringRef option) const;

  /// The arguments, with some inputs and forced includes replaced.
  Arguments arguments(const std::map<std::string, std::string>& replacements = {}) const;

  /// The arguments that decide how a source is compiled: no inputs, outputs, phase or depfiles.
  Arguments compile_flags() const;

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

  std::string nvcc_;
  std::string directory_;
  std::vector<Item> items_;
  std::vector<std::string> options_files_;
};

/// The nvcc to use: `requested` if not empty, else $CUDACXX, the PATH, $CUDA_PATH or $CUDA_HOME.
llvm::Expected<std::string> find_nvcc(const std::string& requested);

/// Splits text into words by a shell's quoting rules, and expands nothing.
Arguments split_words(llvm::StringRef text);

}  // namespace cuctor

// The words of a Clang command line, as Clang's own option table divides them.
#pragma once

#include <llvm/Option/Option.h>

#include <optional>

#include "toolchain/toolchain.h"

namespace cuctor {

class ClangCommand {
 public:
  /// Reads the arguments that follow `clang++`. Response files are read from `directory`, and count
  /// as if written in place; one that cannot be read is left for Clang to report.
  ClangCommand(llvm::ArrayRef<std::string> arguments, std::string directory);

  const std::string& directory() const { return directory_; }
  Request request() const;

  /// Options go by the numbers of `clang::options`, which stand for groups too.
  bool has(unsigned option) const { return last_value(option).has_value(); }
  std::optional<std::string> last_value(unsigned option) const;

  /// With the response files expanded. More options may follow them.
  Arguments arguments(const CommandChanges& changes = {}) const;
  /// The arguments that decide how a source is compiled: no inputs, outputs, phase or depfiles.
  Arguments compile_flags() const;
  /// Whether it makes one file of all its inputs.
  bool links() const;
  /// Takes out a source that is not the last, and returns the arguments that compile it alone. If
  /// the command links, they write `object`, which takes the source's place.
  Arguments split_off(const std::string& source, const std::string& object);
  /// Each of `options` that the command has, in its usual spelling.
  Arguments select(llvm::ArrayRef<unsigned> options) const;

 private:
  /// An option with its value, or an input.
  struct Item {
    llvm::opt::Option option;
    std::string value;
    Arguments words, usual_words;

    bool is_one_of(llvm::ArrayRef<unsigned> options) const;
  };

  void read(llvm::ArrayRef<const char*> words);
  Product product() const;

  std::string directory_;
  std::vector<Item> items_;
  std::vector<std::string> response_files_;
};

}  // namespace cuctor

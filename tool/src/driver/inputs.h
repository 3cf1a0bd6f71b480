// The sources that a standalone command stands for, and where their outputs go.
#pragma once

#include "driver/options.h"
#include "generate/generate.h"

namespace cuctor {

struct Input {
  std::string source;
  /// Empty for standard output.
  std::string output;
};

/// Each file of the command, and the `.cu` files below each folder, in the order of their names.
llvm::Expected<std::vector<Input>> list_inputs(const Options& options);

/// The files below `folder`, sorted. Hidden ones, links to folders and what lies below any of
/// `skipped` are left out.
llvm::Expected<std::vector<std::string>> files_below(const std::string& folder,
                                                     llvm::ArrayRef<std::string> skipped = {});

/// Applies the source's `// cuctor-fixture:` lines to `options`.
llvm::Error read_fixture_marks(const std::string& source, Options& options);

Placement place(const Input& input, const Options& options);

/// What an output with this placement calls the file.
std::string shown_name(const Placement& placement, const std::string& file);

}  // namespace cuctor

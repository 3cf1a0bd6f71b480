// From a plan to the text of the rewritten source and headers.
#pragma once

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

#include "plan/plan.h"
#include "support/files.h"

namespace cuctor {

/// Where the output goes, and how it refers to the user's files.
struct Placement {
  enum class Paths {
    /// `#line` names files as the preprocessor did; `#include` leads to them by relative paths.
    portable,
    /// The same, but a header that has an absolute path is included by it.
    in_place,
    /// `#line` names files from the current directory, so checkouts in two places agree.
    relative,
  };

  /// Empty for standard output.
  std::string output;
  Paths paths = Paths::portable;
  /// The compiler's, which generated code must apply itself to the names that it holds.
  std::vector<PrefixMap> prefix_maps;
  /// If not empty, what leads from the output's folder to the current one, ending in a slash.
  /// Headers are included by this and their own relative paths, so a prefix map can take it off.
  std::string way_back;
  /// If not empty, files are named from this folder, however the command line spelled them.
  std::string root;
};

/// A baked object's key, and what names its storage and init function at the end of the source.
struct BakedSite {
  std::string key;
  std::string storage;
  std::string init;
};

struct Output {
  /// The source, and then the headers that had to be copied.
  std::vector<File> files;
  /// The user's file behind each of those that differs from it.
  std::vector<std::string> originals;
  /// The arguments of `-include` that must now name a copy.
  std::map<std::string, std::string> forced_includes;
  /// The file among them, if any, that Clang must be given with `--config`.
  std::string configuration;
  std::vector<BakedSite> baked;
};

/// The folder for the headers that go with an output.
std::string header_directory_of(const std::string& output);

llvm::Expected<Output> generate(const Sources& sources, const Plan& plan,
                                const Placement& placement);

}  // namespace cuctor

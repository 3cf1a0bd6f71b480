// What Clang needs in order to read a file as the compiler does.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "toolchain/passes.h"
#include "toolchain/refusals.h"

namespace cuctor {

struct AnalysisSetup {
  Passes passes;
  /// Clang's own headers, such as <stddef.h>, are in its `include` folder.
  std::string resource_directory;
  /// Where <cuctor/cuctor.h> is.
  std::string runtime_include_directory;
  /// Purity is judged from all the code that an initializer runs. Without this, the bodies of most
  /// of the toolchain's functions are not parsed, and what calls them counts as impure.
  /// With it, all code is analyzed, as a module's kernels are guarded and a folded object's address
  /// must not be kept.
  bool may_bake = true;
  /// These overrule the analysis, whose model of nvcc's verdict is not exact.
  Refusals refusals;
};

/// Finds the resource directory of the Clang that this program was built with. `bundled` is where
/// the installation may have its own.
llvm::Expected<std::string> find_resource_directory(const std::string& bundled = "");

}  // namespace cuctor

#include "toolchain/toolkit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "support/files.h"

namespace cuctor {
namespace {

/// Debian's toolkit has no directory: its headers lie among all the others in /usr/include.
void find_shared_toolkit(Passes& passes) {
  const llvm::Regex name(
      "^(cccl|cooperative_groups.*|crt|cub|cuda.*|nv|nvtx3|thrust|"
      "(cu(blas|fft|rand|solver|sparse|Complex)|(device|driver|sm|surface|texture|vector)_).*\\.h("
      "pp)?|"
      "(builtin_types|channel_descriptor|common_functions|host_config|host_defines|library_types|"
      "math_constants|math_functions|mma)\\.h)$");
  for (const std::string& directory : passes.default_directories) {
    if (!llvm::sys::fs::exists(join_path(directory, "cuda_runtime.h"))) continue;
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
      if (name.match(llvm::sys::path::filename(entry->path()))) {
        passes.toolkit_paths.push_back(resolve(entry->path()));
      }
    }
    return;
  }
}

}  // namespace

void add_toolkit_paths(Passes& passes) {
  llvm::copy_if(passes.toolkit_directories, std::back_inserter(passes.toolkit_paths),
                [&](const std::string& directory) {
                  return !llvm::is_contained(passes.default_directories, directory);
                });
  find_shared_toolkit(passes);
}

}  // namespace cuctor

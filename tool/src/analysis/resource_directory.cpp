#include <clang/Basic/Version.h>
#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "analysis/analyze.h"
#include "support/files.h"

namespace cuctor {
namespace {

bool is_resource_directory(const std::string& path) {
  return llvm::sys::fs::exists(join_path(path, "include/stddef.h"));
}

/// The directory of the Clang library that this program has loaded, or nothing.
std::string clang_library_directory() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&clang::getClangFullVersion), &library) == 0) return "";
  return llvm::sys::path::parent_path(resolve(library.dli_fname)).str();
}

}  // namespace

llvm::Expected<std::string> find_resource_directory() {
  const std::string way_out =
      "install clang-" CLANG_VERSION_MAJOR_STRING
      ", or set CUCTOR_RESOURCE_DIR to what 'clang -print-resource-dir' prints";
  if (const auto chosen = llvm::sys::Process::GetEnv("CUCTOR_RESOURCE_DIR")) {
    if (is_resource_directory(*chosen)) return *chosen;
    return input_error(
        "CUCTOR_RESOURCE_DIR is " + quote(*chosen) + ", which is not Clang's resource directory",
        way_out);
  }
  for (const std::string& candidate :
       {join_path(clang_library_directory(), "clang/" CLANG_VERSION_MAJOR_STRING),
        std::string(CUCTOR_CLANG_RESOURCE_DIR)}) {
    if (is_resource_directory(candidate)) return candidate;
  }
  return input_error("cannot find Clang's resource directory, which holds its own headers",
                     way_out);
}

}  // namespace cuctor

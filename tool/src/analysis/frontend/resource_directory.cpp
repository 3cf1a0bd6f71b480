#include <clang/Basic/Version.h>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "analysis/frontend/setup.h"
#include "support/files.h"

namespace cuctor {
namespace {

bool is_resource_directory(const std::string& path) {
  return !path.empty() && llvm::sys::fs::exists(join_path(path, "include/stddef.h"));
}

/// That of the Clang on the path, or nothing.
std::string beside_installed_clang() {
  const auto clang = llvm::sys::findProgramByName("clang-" CLANG_VERSION_MAJOR_STRING);
  if (!clang) return "";
  return resolve(join_path(llvm::sys::path::parent_path(resolve(*clang)),
                           "../lib/clang/" CLANG_VERSION_MAJOR_STRING));
}

}  // namespace

llvm::Expected<std::string> find_resource_directory(const std::string& bundled) {
  const std::string way_out =
      "install clang-" CLANG_VERSION_MAJOR_STRING
      ", or set CUCTOR_RESOURCE_DIR to what 'clang -print-resource-dir' prints";
  if (const auto chosen = llvm::sys::Process::GetEnv("CUCTOR_RESOURCE_DIR")) {
    if (is_resource_directory(*chosen)) return *chosen;
    return input_error(
        "CUCTOR_RESOURCE_DIR is " + quote(*chosen) + ", which is not Clang's resource directory",
        way_out);
  }
  if (is_resource_directory(bundled)) return bundled;
  if (is_resource_directory(CUCTOR_CLANG_RESOURCE_DIR)) return CUCTOR_CLANG_RESOURCE_DIR;
  if (std::string found = beside_installed_clang(); is_resource_directory(found)) return found;
  return input_error("cannot find Clang's resource directory, which holds its own headers",
                     way_out);
}

}  // namespace cuctor

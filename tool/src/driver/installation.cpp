#include "driver/installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {

Installation::Installation(std::string executable)
    : executable_(std::move(executable)),
      root_(llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable_))) {}

std::string Installation::private_path(llvm::StringRef name) const {
  return join_path(join_path(root_, "lib/cuctor"), name);
}

Arguments Installation::compile_flags() const { return {"-I" + include_directory()}; }

llvm::Expected<Arguments> Installation::link_flags() const {
  auto listed = read_file(private_path("link-flags"));
  if (!listed) {
    return llvm::joinErrors(input_error("cuctor's runtime is not installed beside it"),
                            listed.takeError());
  }
  Arguments flags;
  for (const llvm::StringRef flag : llvm::split(*listed, '\n')) {
    if (!flag.empty()) llvm::append_values(flags, "-Xlinker", flag.str());
  }
  llvm::append_values(flags, "-L" + private_path("lib"), "-lcuctor");
  return flags;
}

}  // namespace cuctor

// Finds the user's compiler, and the toolchain that speaks for it.
#pragma once

#include <memory>

#include "toolchain/toolchain.h"

namespace cuctor {

/// Whether `program` has the name of a CUDA compiler: `nvcc`, or one of Clang's, such as
/// `clang++-22`.
bool is_compiler(llvm::StringRef program);

/// `command` from the compiler's name on. Empty if it has no such name.
llvm::ArrayRef<std::string> without_launchers(llvm::ArrayRef<std::string> command);

/// `requested` if that is not empty, else $CUDACXX, or nvcc on the PATH or in a toolkit's home.
llvm::Expected<std::string> find_compiler(const std::string& requested);

/// For a command that runs in `directory`, by default the current one.
std::unique_ptr<Toolchain> make_toolchain(const std::string& compiler, const Arguments& arguments,
                                          const std::string& directory = "");

}  // namespace cuctor

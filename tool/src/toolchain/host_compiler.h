// Flags in GCC's spelling, and the defaults of the compiler that takes them.
#pragma once

#include "support/files.h"
#include "toolchain/passes.h"

namespace cuctor {

/// Those of `words`, a command that runs in `directory`, which affect parsing.
Arguments keep_parsing_flags(llvm::ArrayRef<std::string> command, const std::string& directory);

/// The words that the shell makes of `line`, with GCC's `@FILE`s expanded.
llvm::Expected<Arguments> expand_command(llvm::StringRef line, const std::string& directory);

/// Completes `passes` with what only the compiler that runs `preprocess` knows.
llvm::Error add_host_defaults(const Arguments& preprocess, const std::string& directory,
                              Passes& passes);

/// Only one map applies to a name. These have the effect of `names` followed by the user's `maps`.
std::vector<PrefixMap> combine_maps(llvm::ArrayRef<PrefixMap> names,
                                    llvm::ArrayRef<PrefixMap> maps);

bool is_cxx_library(llvm::StringRef directory);
/// Whether it holds a compiler's own headers: intrinsics and <stddef.h>, which suit no other.
bool is_compiler_private(const std::string& directory);

/// What the compiler `name` prints in answer to a question. Fails if it rejects the flags.
llvm::Expected<Outcome> ask_compiler(const Arguments& command, const std::string& directory,
                                     const std::string& name);

}  // namespace cuctor

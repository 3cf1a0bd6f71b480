#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace cuctor {

/// The unified diff that turns `before` into `after`, or nothing if they are equal.
std::string unified_diff(llvm::StringRef path, llvm::StringRef before, llvm::StringRef after);

}  // namespace cuctor

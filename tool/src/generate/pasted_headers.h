// For an output that does without <cuctor/generated.h>: the parts of it that the output uses.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace cuctor {

/// The text of those of the runtime's headers that `code` needs, less their comments. `folder`
/// holds <cuctor/generated.h>.
llvm::Expected<std::string> paste_headers(llvm::ArrayRef<llvm::StringRef> code,
                                          const std::string& folder);

}  // namespace cuctor

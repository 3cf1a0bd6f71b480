// The text of the headers that generated code is written against.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace cuctor {

/// All of them. `folder` holds <cuctor/generated.h>.
llvm::Expected<std::string> read_all_headers(const std::string& folder);

/// For an output that includes none: those that `code` needs, less their comments.
llvm::Expected<std::string> paste_headers(llvm::ArrayRef<llvm::StringRef> code,
                                          const std::string& folder);

}  // namespace cuctor

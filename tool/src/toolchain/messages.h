// Messages in the forms that nvcc, GCC and Clang print.
#pragma once

#include <optional>

#include "support/diagnostic.h"

namespace cuctor {

/// Reads `a.cu(3): error #20-D: text` or `a.cu:3:7: error: text`, in colour or not. A note counts
/// as a warning.
std::optional<Diagnostic> read_headline(llvm::StringRef line);

/// `messages` about a generated source, with each quoted line as the user wrote it. A caret moves
/// to the same text in that line, or goes if it points at generated text.
std::string with_users_lines(llvm::StringRef messages);

}  // namespace cuctor

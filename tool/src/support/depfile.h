// Dependency files in Make's syntax.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace cuctor {

struct Rule {
  /// As it stands in the file, already escaped.
  std::string targets;
  std::vector<std::string> prerequisites;
};

std::string escape_for_make(llvm::StringRef path);

/// Fails if Make's syntax has no spelling for one of the paths.
llvm::Error check_for_make(const std::string& target, llvm::ArrayRef<std::string> prerequisites);

/// The first rule of a depfile.
Rule parse_rule(llvm::StringRef text);

/// With `phony`, each prerequisite but the first also gets an empty rule, as under -MP.
std::string format_rule(const Rule& rule, bool phony);

}  // namespace cuctor

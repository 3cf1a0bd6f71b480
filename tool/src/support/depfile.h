// Dependency files in Make's syntax.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace cuctor {

struct Rule {
  /// As it stands in the file, already escaped.
  std::string targets;
  std::vector<std::string> prerequisites;
};

std::string escape_for_make(llvm::StringRef path);

/// The first rule of a depfile.
Rule parse_rule(llvm::StringRef text);

/// With `phony`, each prerequisite but the first also gets an empty rule, as under -MP.
std::string format_rule(const Rule& rule, bool phony);

}  // namespace cuctor

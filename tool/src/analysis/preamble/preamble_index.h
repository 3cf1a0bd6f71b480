// What the analysis knows of a preamble without loading it: its sources, errors and variables.
#pragma once

#include <string>
#include <vector>

#include "analysis/objects/object_index.h"

namespace clang {
class ASTReader;
class ASTWriter;
}  // namespace clang

namespace cuctor {

struct PreambleIndex {
  /// The toolchain's device objects.
  std::vector<clang::Decl*> variables;
  /// For each error, the function that it is in.
  std::vector<clang::SourceRange> bodies_with_errors;
};

/// False if an error could affect more than one function.
bool can_index_preamble(const ObjectIndex& index, const Unit& unit);

/// `writer` must have written the unit.
std::string write_preamble_index(const ObjectIndex& index, const Unit& unit,
                                 clang::ASTWriter& writer);

/// Adds the sources to `map` and the errors to `errors`, and returns the rest.
PreambleIndex read_preamble_index(llvm::StringRef bytes, clang::ASTReader& reader, SourceMap& map,
                                  ClangErrors& errors);

}  // namespace cuctor

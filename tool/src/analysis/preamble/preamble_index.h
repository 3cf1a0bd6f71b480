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

struct Outline {
  /// The toolchain's device objects.
  std::vector<clang::Decl*> variables;
  /// For each error, the function that it is in.
  std::vector<clang::SourceRange> bodies_with_errors;
};

/// False if an error could affect more than one function.
bool can_outline(const Census& census, const Unit& unit);

/// `writer` must have written the unit.
std::string write_outline(const Census& census, const Unit& unit, clang::ASTWriter& writer);

/// Adds the sources to `map` and the errors to `errors`, and returns the rest.
Outline read_outline(llvm::StringRef bytes, clang::ASTReader& reader, SourceMap& map,
                     Errors& errors);

}  // namespace cuctor

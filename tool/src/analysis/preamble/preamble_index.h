// What the analysis knows of a preamble without loading it: its sources, tokens and errors.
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
  /// The declarations to walk: the toolchain's device objects, all of the user's headers, and the
  /// libraries too if they declare or use an object.
  std::vector<clang::Decl*> declarations;
  /// For each error, the function that it is in.
  std::vector<clang::SourceRange> bodies_with_errors;
  /// Those of the lines themselves, by their offsets there.
  std::map<unsigned, Include> includes;
};

/// `writer` must have written the unit.
std::string write_preamble_index(const ObjectIndex& index, const Unit& unit,
                                 clang::ASTWriter& writer);

/// Adds the sources and tokens to `unit` and the errors to `errors`, and returns the rest.
PreambleIndex read_preamble_index(llvm::StringRef bytes, clang::ASTReader& reader, const Unit& unit,
                                  ClangErrors& errors);

}  // namespace cuctor

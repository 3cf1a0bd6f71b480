// Leaves out the declarations of libraries that a file cannot reach, before Clang parses them.
//
// C++ reaches a declaration by its name. So one is needed only if the user's code has that name, or
// a declaration that is needed does. Scopes are ignored, which can only keep more. What is reached
// with no name stays: constructors, operators, virtual functions and data members with their class,
// and the few names that the language looks up itself. So does all that is not understood.
#pragma once

#include <string>
#include <vector>

#include "analysis/preamble/pieces.h"
#include "analysis/source/source_map.h"

namespace cuctor {

using Names = llvm::DenseSet<Name>;

/// The names by which `tokens` may reach declarations.
Names names_in(llvm::ArrayRef<clang::Token> tokens, clang::IdentifierTable& identifiers);

/// In sorted order.
std::vector<std::string> spell_names(const Names& names);

struct Pruned {
  /// Code that has one of these may need more than was kept.
  Names lacking;
  /// The names in what was left out of other libraries than the toolchain's.
  Names in_libraries;
};

/// Keeps of `tokens` the user's own, and what they and code that has the names `wanted` may need.
/// Other libraries than the toolchain's lose only templates, aliases and prototypes, which make no
/// code.
Pruned prune(std::vector<clang::Token>& tokens, const Names& wanted, const SourceMap& map,
             clang::IdentifierTable& identifiers);

}  // namespace cuctor

// Finds the parts of a declaration in the token stream, guided by the AST.
#pragma once

#include <optional>
#include <vector>

#include "analysis/source/unit.h"
#include "model/declaration.h"

namespace cuctor {

/// `variables` are all the declarators of one declaration as it is written, in order. Absent if its
/// text cannot be taken apart: it spans files, or also declares a function, for instance.
std::optional<Declaration> read_declaration(llvm::ArrayRef<const clang::VarDecl*> variables,
                                            const Unit& unit);

/// Every `template T name<A>;` of a variable template, with or without `extern`.
std::vector<Declaration> read_explicit_instantiations(const clang::VarDecl& pattern,
                                                      const Unit& unit);

/// From the first token of the declaration of `variable` to its semicolon.
clang::SourceRange declaration_range(const clang::VarDecl& variable, const Unit& unit);

}  // namespace cuctor

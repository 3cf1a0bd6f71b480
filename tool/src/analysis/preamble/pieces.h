// Divides preprocessed text into declarations by its brackets and keywords, with no parser.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace cuctor {

using Name = const clang::IdentifierInfo*;

/// A declaration in a namespace or a class. What is not plainly one of the kinds below is `other`,
/// and may span several declarations.
struct Piece {
  enum class Kind { other, assertion, prototype, function, record, alias, variable };

  Kind kind = Kind::other;
  /// Its tokens, with those of its members.
  unsigned begin = 0;
  unsigned end = 0;
  /// How many of the following pieces lie within it.
  unsigned inner = 0;
  bool is_member = false;
  /// An explicit specialization is none.
  bool is_template = false;
  /// The one name that it declares. Null for an operator, or a constructor in its class.
  Name name = nullptr;
  /// Whether it is an alias for something of the same name.
  bool is_namesake = false;
  /// The class or namespace that the name is qualified with.
  Name scope = nullptr;
  /// The types without which it cannot be chosen, if they are classes: the arguments of a
  /// specialization, and the templates from which an operator's own arguments are deduced.
  struct Operand {
    Name name;
    /// How many of the following ones are among its own arguments.
    unsigned inner = 0;
  };
  llvm::SmallVector<Operand, 2> operands;
};

/// In the order of their first tokens. Those that open and close a namespace are in no piece.
std::vector<Piece> find_pieces(llvm::ArrayRef<clang::Token> tokens);

}  // namespace cuctor

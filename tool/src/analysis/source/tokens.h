// The tokens that the parser saw outside the toolchain's headers, after macro expansion. The AST
// says what a declaration means; these say exactly where each part of it is written.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>
#include <optional>
#include <vector>

#include "analysis/source/clang.h"
#include "analysis/source/source_map.h"

namespace cuctor {

class Tokens {
 public:
  using Index = unsigned;

  /// Starts to record.
  Tokens(clang::Preprocessor& preprocessor, const SourceMap& map);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  /// Records a token of a precompiled preamble.
  void adopt(const clang::Token& token) { tokens_.push_back(token); }

  Index size() const { return tokens_.size(); }
  /// An index out of range gives an end-of-file token.
  const clang::Token& operator[](Index index) const {
    return index < size() ? tokens_[index] : end_of_file_;
  }
  std::string spelling(Index index) const { return preprocessor_.getSpelling((*this)[index]); }

  /// The names that the host's compiler may see, though Clang does not: in the pragmas of OpenMP
  /// and OpenACC, and in branches that may depend on a test such as `__has_builtin`.
  llvm::StringSet<> unparsed_names() const;

  /// The token at a location. Valid once parsing has ended.
  std::optional<Index> find(clang::SourceLocation location);
  /// The bracket that closes the one at `open`, or `size()`.
  Index closer_of(Index open) const;
  /// Clang's ranges leave out leading attributes and `extern "C"`.
  Index start_of_declaration(Index inside) const;

  /// The text of the tokens from `first` to `last`, both included. Absent if it is not all in one
  /// file, or cannot be cut out of a macro.
  std::optional<Span> span(Index first, Index last);
  std::optional<Span> span(clang::SourceRange range);
  std::optional<Position> before(Index index);
  std::optional<Position> after(Index index);

  /// Where those tokens are written as a macro's argument, if the macro uses the argument in no
  /// way that an edit would change.
  std::optional<Span> span_in_argument(Index first, Index last);

 private:
  /// The tokens that one outermost macro invocation produced.
  struct Invocation {
    Index end = 0;
    Position begin_position;
    Position end_position;
    /// Each token's range in the expansion's text. Tokens that are written back as the name of the
    /// macro they came from share a range.
    std::vector<std::pair<unsigned, unsigned>> ranges;
    /// Of that text, which may end in a `_Pragma`.
    unsigned length = 0;
  };

  struct Pragma {
    clang::SourceLocation location;
    std::string text;
  };
  class Recorder;

  /// The invocation that holds a token, and its first token. Records the expansion in the source.
  std::optional<std::pair<Index, const Invocation*>> invocation_of(Index index);
  Expansion expand(Index first, Invocation& invocation) const;
  clang::SourceLocation kept_macro_name(clang::SourceLocation location) const;
  clang::SourceLocation end_of_token(clang::SourceLocation location) const;

  clang::Preprocessor& preprocessor_;
  const SourceMap& map_;
  const clang::SourceManager& manager_;
  std::vector<clang::Token> tokens_;
  /// By the token that follows each.
  std::multimap<Index, Pragma> pragmas_;
  /// Whether the user's code has had such a test, and the branches that were skipped since.
  bool tests_features_ = false;
  std::vector<llvm::StringRef> doubtful_branches_;
  clang::Token end_of_file_;
  llvm::DenseMap<clang::SourceLocation, Index> indices_;
  std::map<Index, Invocation> invocations_;
};

}  // namespace cuctor

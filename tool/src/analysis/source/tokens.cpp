#include "analysis/source/tokens.h"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/TokenConcatenation.h>
#include <llvm/ADT/StringExtras.h>

namespace cuctor {

using clang::SourceLocation;
namespace tok = clang::tok;

class Tokens::Recorder : public clang::PPCallbacks {
 public:
  explicit Recorder(Tokens& tokens) : tokens_(tokens) {}

  void PragmaDirective(SourceLocation location, clang::PragmaIntroducerKind /*kind*/) override {
    if (tokens_.map_.is_reading_toolchain()) return;
    // A `_Pragma` gets a lexer of its own, for its text without the quotes.
    const auto* lexer = static_cast<const clang::Lexer*>(tokens_.preprocessor_.getCurrentLexer());
    if (lexer == nullptr) return;
    const llvm::StringRef rest(lexer->getBufferLocation(),
                               lexer->getBuffer().end() - lexer->getBufferLocation());
    size_t end = rest.find('\n');
    while (end != llvm::StringRef::npos && rest.take_front(end).rtrim().ends_with("\\"))
      end = rest.find('\n', end + 1);
    tokens_.pragmas_.emplace(tokens_.size(), Pragma{location, rest.take_front(end).trim().str()});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const llvm::StringRef word = name.getIdentifierInfo()->getName();
    if (definition.getMacroInfo()->isBuiltinMacro() && word.starts_with("__has_") &&
        !word.starts_with("__has_include") && is_users(name.getLocation()))
      tokens_.tests_features_ = true;
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*end*/) override {
    if (!tokens_.tests_features_ || !is_users(range.getBegin())) return;
    const llvm::StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getCharRange(range), tokens_.manager_,
                                    tokens_.preprocessor_.getLangOpts());
    if (!text.split('\n').first.contains("__CUDA_ARCH__"))
      tokens_.doubtful_branches_.push_back(text);
  }

 private:
  bool is_users(SourceLocation location) const {
    return !tokens_.map_.is_reading_toolchain() &&
           tokens_.map_.origin_of(location) == Source::Origin::user;
  }

  Tokens& tokens_;
};

Tokens::Tokens(clang::Preprocessor& preprocessor, const SourceMap& map)
    : preprocessor_(preprocessor), map_(map), manager_(map.manager()) {
  end_of_file_.startToken();
  end_of_file_.setKind(tok::eof);
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    if (!map_.is_reading_toolchain() && !token.isAnnotation() &&
        !token.isOneOf(tok::eof, tok::eod)) {
      tokens_.push_back(token);
    }
  });
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this));
}

llvm::StringSet<> Tokens::unparsed_names() const {
  std::vector<llvm::StringRef> texts = doubtful_branches_;
  for (const auto& [index, pragma] : pragmas_) {
    const llvm::StringRef text = pragma.text;
    // Only a clause's parentheses name variables.
    if (text.starts_with("omp") || text.starts_with("acc")) texts.push_back(text.split('(').second);
  }
  const auto is_of_name = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  llvm::StringSet<> names;
  for (llvm::StringRef text : texts) {
    for (; !text.empty(); text = text.drop_while(is_of_name)) {
      text = text.drop_until(is_of_name);
      names.insert(text.take_while(is_of_name));
    }
  }
  return names;
}

std::optional<Tokens::Index> Tokens::find(SourceLocation location) {
  if (location.isInvalid()) return std::nullopt;
  if (indices_.empty()) {
    indices_.reserve(size());
    for (Index i = 0; i < size(); ++i) indices_[tokens_[i].getLocation()] = i;
  }
  if (const auto found = indices_.find(location); found != indices_.end()) return found->second;

  // The parser splits `>>` and `>>>` where they close template arguments.
  if (location.isMacroID() && !manager_.getImmediateExpansionRange(location).isTokenRange()) {
    return find(manager_.getImmediateExpansionRange(location).getBegin());
  }
  for (const int back : {1, 2}) {
    const auto found = indices_.find(location.getLocWithOffset(-back));
    if (found != indices_.end() &&
        tokens_[found->second].isOneOf(tok::greatergreater, tok::greatergreatergreater)) {
      return found->second;
    }
  }
  return std::nullopt;
}

Tokens::Index Tokens::start_of_declaration(Index inside) const {
  while (inside != 0 &&
         !(*this)[inside - 1].isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace))
    --inside;
  return inside;
}

Tokens::Index Tokens::closer_of(Index open) const {
  unsigned depth = 0;
  for (Index i = open; i < size(); ++i) {
    if (tokens_[i].isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) ++depth;
    if (tokens_[i].isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && --depth == 0) return i;
  }
  return size();
}

std::optional<Span> Tokens::span(Index first, Index last) {
  const std::optional<Position> begin = before(first);
  const std::optional<Position> end = after(last);
  if (!begin || !end || begin->source != end->source) return std::nullopt;
  return Span{*begin, *end};
}

std::optional<Span> Tokens::span(clang::SourceRange range) {
  const std::optional<Index> first = find(range.getBegin());
  const std::optional<Index> last = find(range.getEnd());
  if (!first || !last) return std::nullopt;
  return span(*first, *last);
}

std::optional<Position> Tokens::before(Index index) {
  const SourceLocation location = (*this)[index].getLocation();
  if (location.isFileID()) return map_.position_of(location);
  const auto found = invocation_of(index);
  if (!found) return std::nullopt;
  const auto [first, invocation] = *found;
  Position position = invocation->begin_position;
  if (index != first &&
      invocation->ranges[index - first] == invocation->ranges[index - first - 1]) {
    return std::nullopt;
  }
  position.inner = invocation->ranges[index - first].first;
  return position;
}

std::optional<Position> Tokens::after(Index index) {
  const clang::Token& token = (*this)[index];
  if (token.getLocation().isInvalid()) return std::nullopt;
  if (token.getLocation().isFileID()) return map_.position_of(token.getEndLoc());
  const auto found = invocation_of(index);
  if (!found) return std::nullopt;
  const auto [first, invocation] = *found;
  if (index + 1 != invocation->end) {
    if (invocation->ranges[index - first] == invocation->ranges[index - first + 1])
      return std::nullopt;
  } else if (invocation->ranges.back().second == invocation->length) {
    return invocation->end_position;
  }
  Position position = invocation->begin_position;
  position.inner = invocation->ranges[index - first].second;
  return position;
}

std::optional<Span> Tokens::span_in_argument(Index first, Index last) {
  const auto written = [&](Index index) {
    SourceLocation location = tokens_[index].getLocation();
    while (location.isMacroID() && manager_.isMacroArgExpansion(location)) {
      location = manager_.getImmediateSpellingLoc(location);
    }
    return location;
  };
  if (tokens_[first].getLocation().isFileID()) return std::nullopt;
  for (Index i = first; i <= last; ++i) {
    if (written(i).isMacroID()) return std::nullopt;
  }
  const auto found = invocation_of(first);
  if (!found || last >= found->second->end) return std::nullopt;

  // A system macro such as `assert` only quotes its argument in a message.
  const SourceLocation name = manager_.getExpansionLoc(tokens_[first].getLocation());
  const clang::MacroInfo* macro =
      preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(llvm::StringRef(
          manager_.getCharacterData(name),
          clang::Lexer::MeasureTokenLength(name, manager_, preprocessor_.getLangOpts()))));
  if (macro == nullptr || !manager_.isInSystemHeader(macro->getDefinitionLoc())) {
    for (Index i = found->first; i < found->second->end; ++i) {
      const bool is_quoted_or_pasted =
          manager_.isWrittenInScratchSpace(manager_.getSpellingLoc(tokens_[i].getLocation())) &&
          llvm::StringRef(spelling(i)).contains(spelling(first));
      if (is_quoted_or_pasted || (i != first && written(i) == written(first))) return std::nullopt;
    }
  }
  const std::optional<Position> begin = map_.position_of(written(first));
  const std::optional<Position> end = map_.position_of(end_of_token(written(last)));
  if (!begin || !end) return std::nullopt;
  return Span{*begin, *end};
}

std::optional<std::pair<Tokens::Index, const Tokens::Invocation*>> Tokens::invocation_of(
    Index index) {
  if (auto known = invocations_.upper_bound(index); known != invocations_.begin()) {
    if (--known; index < known->second.end) return {{known->first, &known->second}};
  }
  const auto start_of = [&](Index i) { return manager_.getExpansionLoc((*this)[i].getLocation()); };
  const SourceLocation start = start_of(index);
  Index first = index;
  while (first != 0 && start_of(first - 1) == start) --first;
  Invocation invocation{first};
  SourceLocation last = start;
  // A macro at the end of the expansion may take its arguments from the text that follows.
  for (; start_of(invocation.end) == start; ++invocation.end) {
    last =
        std::max(last, manager_.getExpansionRange(tokens_[invocation.end].getLocation()).getEnd());
  }
  const std::optional<Position> begin = map_.position_of(start);
  const std::optional<Position> end = map_.position_of(end_of_token(last));
  if (!begin || !end) return std::nullopt;
  invocation.begin_position = *begin;
  invocation.end_position = *end;

  Expansion expansion = expand(first, invocation);
  expansion.counters = map_.counters_between(start, end_of_token(last));
  Expansion& recorded =
      map_.sources()[begin->source].expansions.try_emplace(begin->offset, expansion).first->second;
  if (recorded.text != expansion.text) {
    recorded.obstacle = {Reason::macro_differs};
  }
  return {{first, &invocations_.emplace(first, std::move(invocation)).first->second}};
}

Expansion Tokens::expand(Index first, Invocation& invocation) const {
  Expansion expansion{invocation.end_position};
  const clang::TokenConcatenation concatenation(preprocessor_);
  const SourceLocation start = manager_.getExpansionLoc(tokens_[first].getLocation());
  const auto add_pragmas = [&](Index next) {
    for (const auto& [index, pragma] : llvm::make_range(pragmas_.equal_range(next))) {
      if (manager_.getExpansionLoc(pragma.location) == start &&
          kept_macro_name(pragma.location).isInvalid())
        expansion.text += " _Pragma(\"" + clang::Lexer::Stringify(pragma.text) + "\") ";
    }
  };
  SourceLocation previous_name;
  for (Index i = first; i < invocation.end; ++i) {
    add_pragmas(i);
    const clang::Token& token = tokens_[i];
    const SourceLocation name = kept_macro_name(token.getLocation());
    if (name.isValid() && name == previous_name) {
      invocation.ranges.push_back(invocation.ranges.back());
      continue;
    }
    if (i != first && (token.hasLeadingSpace() || name.isValid() || previous_name.isValid() ||
                       concatenation.AvoidConcat((*this)[i - 2], tokens_[i - 1], token))) {
      expansion.text += ' ';
    }
    const unsigned begin = expansion.text.size();
    if (name.isValid()) {
      llvm::SmallString<32> buffer;
      expansion.text += preprocessor_.getSpelling(manager_.getSpellingLoc(name), buffer);
    } else {
      expansion.text += spelling(i);
      const clang::MacroInfo* macro = token.isExpandDisabled()
                                          ? preprocessor_.getMacroInfo(token.getIdentifierInfo())
                                          : nullptr;
      if (macro != nullptr && macro->getNumTokens() != 1) {
        expansion.obstacle = {Reason::macro_is_recursive, {}, spelling(i)};
      }
    }
    invocation.ranges.emplace_back(begin, expansion.text.size());
    previous_name = name;
  }
  add_pragmas(invocation.end);
  invocation.length = expansion.text.size();
  return expansion;
}

/// If a token comes from a macro that is better left unexpanded, where that macro's name is. Such
/// are `__constant__`, `NULL` and `__FILE__`, whose values are Clang's and not the host compiler's.
SourceLocation Tokens::kept_macro_name(SourceLocation location) const {
  SourceLocation kept;
  while (location.isMacroID()) {
    if (manager_.isMacroArgExpansion(location)) {
      location = manager_.getImmediateSpellingLoc(location);
      continue;
    }
    const clang::CharSourceRange invocation = manager_.getImmediateExpansionRange(location);
    if (invocation.getBegin() == invocation.getEnd()) {
      const SourceLocation definition = manager_.getSpellingLoc(location);
      const llvm::StringRef name = preprocessor_.getImmediateMacroName(location);
      const bool is_kept = manager_.isWrittenInScratchSpace(definition)
                               ? name != "__LINE__" && name != "__COUNTER__"
                               : manager_.isInSystemHeader(definition);
      if (is_kept) kept = invocation.getBegin();
    }
    location = invocation.getBegin();
  }
  return kept;
}

SourceLocation Tokens::end_of_token(SourceLocation location) const {
  return clang::Lexer::getLocForEndOfToken(location, 0, manager_, preprocessor_.getLangOpts());
}

}  // namespace cuctor

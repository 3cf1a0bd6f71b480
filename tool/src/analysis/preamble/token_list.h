// Preprocessed tokens, and the questions about them that need no parser.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <optional>

namespace cuctor {

namespace tok = clang::tok;

class TokenList {
 public:
  /// The last token is the end of the file, which then stands at every later index too.
  explicit TokenList(llvm::ArrayRef<clang::Token> tokens) : tokens_(tokens) {}

  const clang::Token& operator[](size_t at) const {
    return tokens_[std::min(at, tokens_.size() - 1)];
  }
  template <class... Kinds>
  bool is(unsigned at, Kinds... kinds) const {
    const tok::TokenKind kind = (*this)[at].getKind();
    return ((kind == kinds) || ...);
  }
  /// Null if the token is no identifier.
  const clang::IdentifierInfo* name(unsigned at) const {
    return is(at, tok::identifier) ? tokens_[at].getIdentifierInfo() : nullptr;
  }
  unsigned count(const clang::IdentifierInfo* wanted, unsigned begin, unsigned end) const {
    return llvm::count_if(llvm::seq(begin, end), [&](unsigned at) { return name(at) == wanted; });
  }

  bool is_type_keyword(unsigned at) const {
    return is(at, tok::kw_void, tok::kw_bool, tok::kw_char, tok::kw_wchar_t, tok::kw_char8_t,
              tok::kw_char16_t, tok::kw_char32_t, tok::kw_short, tok::kw_int, tok::kw_long,
              tok::kw_signed, tok::kw_unsigned, tok::kw_float, tok::kw_double, tok::kw___int128,
              tok::kw___float128, tok::kw__Complex, tok::kw_auto, tok::kw_concept);
  }
  /// Whether it may stand in front of a declared name, and is no type.
  bool is_specifier(unsigned at) const {
    return is(at, tok::kw_const, tok::kw_volatile, tok::kw_restrict, tok::star, tok::amp,
              tok::ampamp, tok::kw_typename, tok::kw_typedef, tok::kw_static, tok::kw_extern,
              tok::string_literal, tok::kw_template, tok::kw_inline, tok::kw_friend,
              tok::kw_virtual, tok::kw_constexpr, tok::kw_consteval, tok::kw___extension__);
  }

  /// Whether the name at `at` follows `class`, `typename` or `...` between `begin` and `end`.
  bool declares_parameter(unsigned at, unsigned begin, unsigned end) const {
    for (; begin < end && is(at, tok::identifier); ++begin) {
      if (is(begin, tok::kw_class, tok::kw_typename, tok::ellipsis) && name(begin + 1) == name(at))
        return true;
    }
    return false;
  }

  /// The index after any `::a::b::`.
  unsigned after_scopes(unsigned at) const {
    if (is(at, tok::coloncolon)) ++at;
    while (is(at, tok::identifier) && is(at + 1, tok::coloncolon)) at += 2;
    return at;
  }

  /// The index after the next comma outside brackets, or `end`.
  unsigned after_element(unsigned at, unsigned end) const {
    while (at < end && !is(at, tok::comma))
      at = is(at, tok::less) ? after_angles(at).value_or(end) : after(at);
    return at + 1;
  }

  /// The index after a token, or after its partner if it opens a round, square or curly bracket.
  unsigned after(unsigned at) const {
    for (int depth = 0; !is(at, tok::eof);) {
      depth += static_cast<int>(is(at, tok::l_paren, tok::l_square, tok::l_brace)) -
               static_cast<int>(is(at, tok::r_paren, tok::r_square, tok::r_brace));
      ++at;
      if (depth <= 0) break;
    }
    return at;
  }

  /// The index after the `>` that closes a `<`. Absent if the declaration ends first.
  std::optional<unsigned> after_angles(unsigned at) const {
    for (int depth = 0; !is(at, tok::semi, tok::r_brace, tok::kw_operator, tok::eof);) {
      depth += is(at, tok::less)                    ? static_cast<int>(!is(at - 1, tok::r_paren))
               : is(at, tok::greater)               ? -1
               : is(at, tok::greatergreater)        ? -2
               : is(at, tok::greatergreatergreater) ? -3
                                                    : 0;
      at = after(at);
      if (depth <= 0) return at;
    }
    return std::nullopt;
  }

 private:
  llvm::ArrayRef<clang::Token> tokens_;
};

}  // namespace cuctor

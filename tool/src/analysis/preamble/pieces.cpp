#include "analysis/preamble/pieces.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/STLExtras.h>

#include "analysis/preamble/token_list.h"

namespace cuctor {
namespace {

class PieceFinder {
 public:
  explicit PieceFinder(llvm::ArrayRef<clang::Token> tokens) : tokens_(tokens) {}

  std::vector<Piece> run() && {
    while (!tokens_.is(at_, tok::eof)) {
      if (!pass_scope()) read_piece(/*is_member=*/false);
    }
    return std::move(pieces_);
  }

 private:
  using Kind = Piece::Kind;

  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return tokens_.is(at_, kinds...);
  }
  template <class... Kinds>
  bool take(Kinds... kinds) {
    return is(kinds...) && ++at_ != 0;
  }

  /// Passes what opens or closes a namespace or an `extern "C"` block.
  bool pass_scope() {
    if (take(tok::r_brace)) return true;
    unsigned at = at_;
    if (is(tok::kw_extern) && tokens_.is(at + 1, tok::string_literal)) {
      at += 2;
    } else if (is(tok::kw_namespace) ||
               (is(tok::kw_inline) && tokens_.is(at + 1, tok::kw_namespace))) {
      while (!tokens_.is(at, tok::l_brace, tok::semi, tok::eof)) at = tokens_.after(at);
    }
    if (at == at_ || !tokens_.is(at, tok::l_brace)) return false;
    at_ = at + 1;
    return true;
  }

  void read_piece(bool is_member) {
    const size_t index = pieces_.size();
    pieces_.emplace_back();
    Piece piece;
    piece.begin = at_;
    piece.is_member = is_member;
    if (is(tok::kw_public, tok::kw_protected, tok::kw_private)) {
      ++at_;
      take(tok::colon);
    } else if (!take(tok::annot_pragma_vis, tok::annot_pragma_pack) && !read_declaration(piece)) {
      piece.kind = Kind::other;
      while (!is(tok::r_brace, tok::eof) && !take(tok::semi)) at_ = tokens_.after(at_);
    }
    piece.end = at_;
    piece.inner = pieces_.size() - index - 1;
    pieces_[index] = std::move(piece);
  }

  // Each of these returns false, outside any brackets, at the first thing that it does not expect.

  bool read_declaration(Piece& piece) {
    take(tok::kw___extension__);
    while (take(tok::kw_template)) {
      piece.is_template |= is(tok::less) && !tokens_.is(at_ + 1, tok::greater);
      if (is(tok::less) && !pass_angles()) return false;
    }
    if (take(tok::kw_requires) && !pass_constraint()) return false;
    if (is(tok::kw_static_assert)) return finish(piece, Kind::assertion);
    if (take(tok::kw_using)) return read_using(piece);

    unsigned types = 0;
    bool is_static = !piece.is_member;
    bool is_typedef = false;
    bool is_virtual = false;
    for (;;) {
      pass_attributes();
      if (is(tok::kw_struct, tok::kw_class, tok::kw_union) && types == 0 && !is_typedef) {
        const unsigned key = at_++;
        pass_attributes();
        if (!read_name(piece)) return false;
        if (is(tok::identifier) && tokens_.name(at_)->isStr("final")) ++at_;
        if (is(tok::colon, tok::l_brace, tok::semi)) return read_class(piece, key);
        ++types;
      } else if (is(tok::identifier, tok::coloncolon, tok::tilde, tok::kw_operator)) {
        if (!read_name(piece)) return false;
        pass_attributes();
        if (is(tok::l_paren) && !is_typedef && !is_name_in_parentheses())
          return read_function(piece,
                               /*needs_name=*/!is_virtual && (types != 0 || !piece.is_member));
        if (is(tok::semi, tok::equal, tok::l_brace)) {
          return types != 0 && (is_static || is_typedef) &&
                 finish(piece, is_typedef ? Kind::alias : Kind::variable);
        }
        ++types;
      } else if (is_name_in_parentheses() && !is_typedef) {
        ++at_;
        return read_name(piece) && take(tok::r_paren) && read_function(piece, !is_virtual);
      } else if (take(tok::kw_decltype, tok::kw_typeof)) {
        at_ = tokens_.after(at_);
        ++types;
      } else if (take(tok::kw_explicit)) {
        if (is(tok::l_paren)) at_ = tokens_.after(at_);
      } else if (tokens_.is_type_keyword(at_)) {
        ++at_;
        ++types;
      } else if (tokens_.is_specifier(at_)) {
        is_static |= is(tok::kw_static);
        is_virtual |= is(tok::kw_virtual);
        is_typedef |= is(tok::kw_typedef);
        ++at_;
      } else {
        return false;
      }
    }
  }

  /// As in `T (max)()`, which keeps a macro away.
  bool is_name_in_parentheses() const {
    return is(tok::l_paren) && tokens_.is(at_ + 1, tok::identifier, tok::kw_operator) &&
           tokens_.is(tokens_.after(at_), tok::l_paren);
  }

  /// `a::b<c>::d<e>`, a destructor's name or an operator's.
  bool read_name(Piece& piece) {
    piece.name = nullptr;
    take(tok::coloncolon);
    do {
      piece.scope = std::exchange(piece.name, nullptr);
      piece.operands.clear();
      take(tok::kw_template);
      if (take(tok::kw_operator)) return pass_operator();
      const bool is_destructor = take(tok::tilde);
      if (!is(tok::identifier)) return false;
      if (!is_destructor) piece.name = tokens_.name(at_);
      const unsigned open = ++at_;
      if (!is(tok::less)) continue;
      if (!pass_angles()) return false;
      add_operands(open, at_, open, piece);
    } while (take(tok::coloncolon));
    return true;
  }

  bool read_using(Piece& piece) {
    take(tok::kw_typename);
    const unsigned first = at_;
    if (!read_name(piece) || piece.name == nullptr) return false;
    const bool is_alias = !is(tok::semi);
    // `using Base::Base` declares constructors.
    if (!is_alias && tokens_.count(piece.name, first, at_) != 1) return false;
    unsigned target = at_ + 1;
    piece.is_namesake =
        !is_alias || (tokens_.name(target = tokens_.after_scopes(target)) == piece.name &&
                      tokens_.is(tokens_.after_angles(target + 1).value_or(0), tok::semi));
    return finish(piece, Kind::alias);
  }

  bool read_class(Piece& piece, unsigned key) {
    // An explicit instantiation is code, unless it is `extern`.
    if (key == piece.begin + 1 && tokens_.is(piece.begin, tok::kw_template)) return false;
    if (is(tok::colon)) {
      while (!is(tok::l_brace, tok::semi, tok::r_brace, tok::eof)) {
        if (!is(tok::less) || !pass_angles()) at_ = tokens_.after(at_);
      }
    }
    if (take(tok::l_brace)) {
      // Members of members are left whole, which bounds the depth of recursion.
      if (piece.is_member) at_ = tokens_.after(at_ - 1) - 1;
      while (!is(tok::eof) && !take(tok::r_brace)) read_piece(/*is_member=*/true);
      pass_attributes();
    }
    piece.kind = Kind::record;
    return take(tok::semi);
  }

  bool read_function(Piece& piece, bool needs_name) {
    const unsigned open = at_;
    at_ = tokens_.after(open);
    // In `T (*p)` and `T (f)()`, the name is inside.
    if (tokens_.is(open + 1, tok::star, tok::amp) || is(tok::l_paren)) return false;
    if (!needs_name) piece.name = nullptr;
    // No call names the arguments of these, which would let it convert to the parameters.
    const bool is_deduced =
        piece.name == nullptr ||
        llvm::is_contained({"swap", "get", "begin", "end"}, piece.name->getName());
    if (is_deduced && piece.is_template && !piece.is_member && piece.scope == nullptr)
      add_operands(open, at_, open, piece);

    while (!is(tok::semi, tok::equal, tok::colon, tok::l_brace)) {
      if (is(tok::comma, tok::kw_try, tok::r_brace, tok::eof)) return false;
      if (take(tok::kw_requires)) {
        if (!pass_constraint()) return false;
      } else if (!is(tok::less)) {
        at_ = tokens_.after(at_);
      } else if (!pass_angles()) {
        return false;
      }
    }
    // `T x(1);` looks the same.
    if (is(tok::semi, tok::equal)) return finish(piece, Kind::prototype);
    while (take(tok::colon, tok::comma)) {
      if (!pass_name() || !is(tok::l_paren, tok::l_brace)) return false;
      at_ = tokens_.after(at_);
      take(tok::ellipsis);
    }
    if (!is(tok::l_brace)) return false;
    at_ = tokens_.after(at_);
    piece.kind = Kind::function;
    return true;
  }

  /// Passes the rest of a declaration that has one declarator.
  bool finish(Piece& piece, Kind kind) {
    while (!take(tok::semi)) {
      if (is(tok::comma, tok::r_brace, tok::eof)) return false;
      if (!is(tok::less) || !pass_angles()) at_ = tokens_.after(at_);
    }
    piece.kind = kind;
    return true;
  }

  /// Adds each element of a list that is only `const a::B<c>& d`, or a part of that. The piece's
  /// template parameters are declared before `head`.
  void add_operands(unsigned open, unsigned end, unsigned head, Piece& piece) const {
    const bool are_parameters = tokens_.is(open, tok::l_paren);
    for (unsigned at = open + 1; at < end; at = tokens_.after_element(at, end)) {
      const unsigned name =
          tokens_.after_scopes(at + static_cast<unsigned>(tokens_.is(at, tok::kw_const)));
      if (!tokens_.is(name, tok::identifier) ||
          (are_parameters ? tokens_.declares_parameter(name, piece.begin, head)
                          : tokens_.count(tokens_.name(name), piece.begin, head) != 0))
        continue;
      const bool has_arguments = tokens_.is(name + 1, tok::less);
      const unsigned after =
          has_arguments ? tokens_.after_angles(name + 1).value_or(end) : name + 1;
      unsigned rest = after;
      while (tokens_.is(rest, tok::kw_const, tok::amp, tok::ampamp, tok::star, tok::identifier))
        ++rest;
      if (rest + 1 < end && !tokens_.is(rest, tok::comma)) continue;
      // Any other parameter takes arguments that convert to it.
      if (are_parameters &&
          (!has_arguments || !tokens_.declares_parameter(name + 2, piece.begin, head) ||
           tokens_.is(name + 3, tok::coloncolon)))
        continue;
      const size_t index = piece.operands.size();
      piece.operands.push_back({tokens_.name(name)});
      if (has_arguments && !are_parameters) add_operands(name + 1, after, head, piece);
      piece.operands[index].inner = piece.operands.size() - index - 1;
    }
  }

  bool pass_name() {
    Piece unused;
    unused.begin = at_;
    return read_name(unused);
  }

  bool pass_angles() {
    const std::optional<unsigned> end = tokens_.after_angles(at_);
    at_ = end.value_or(at_);
    return end.has_value();
  }

  void pass_attributes() {
    while (take(tok::kw___attribute, tok::kw_alignas) ||
           (is(tok::l_square) && tokens_.is(at_ + 1, tok::l_square)))
      at_ = tokens_.after(at_);
  }

  /// Passes what is between `operator` and the parameters.
  bool pass_operator() {
    if (is(tok::l_paren, tok::l_square)) at_ += 2;
    for (; !is(tok::l_paren); at_ = tokens_.after(at_)) {
      if (is(tok::semi, tok::l_brace, tok::r_brace, tok::eof)) return false;
    }
    return true;
  }

  /// Passes what follows `requires`.
  bool pass_constraint() {
    do {
      if (take(tok::kw_requires) && is(tok::l_paren)) at_ = tokens_.after(at_);
      if (is(tok::l_paren, tok::l_brace)) {
        at_ = tokens_.after(at_);
      } else if (!pass_name()) {
        return false;
      }
    } while (take(tok::ampamp, tok::pipepipe));
    return true;
  }

  TokenList tokens_;
  unsigned at_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> find_pieces(llvm::ArrayRef<clang::Token> tokens) {
  return PieceFinder(tokens).run();
}

}  // namespace cuctor

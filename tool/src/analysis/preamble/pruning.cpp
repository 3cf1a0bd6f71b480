#include "analysis/preamble/pruning.h"

#include <llvm/ADT/BitVector.h>

#include "analysis/preamble/token_list.h"

namespace cuctor {
namespace {

/// The names that Clang looks up for a loop, a launch, a comparison and the like.
// clang-format off
constexpr llvm::StringRef implied_names[] = {
    "begin", "end", "get", "tuple_size", "tuple_element", "type", "value", "initializer_list",
    "type_info", "bad_alloc", "align_val_t", "nothrow", "nothrow_t", "destroying_delete_t",
    "partial_ordering", "weak_ordering", "strong_ordering", "less", "equal", "equivalent",
    "greater", "unordered", "source_location", "__impl", "coroutine_traits", "coroutine_handle",
    "from_address", "address", "promise_type", "get_return_object", "initial_suspend",
    "final_suspend", "return_void", "return_value", "yield_value", "unhandled_exception",
    "await_transform", "await_ready", "await_suspend", "await_resume",
    "__cudaPushCallConfiguration", "cudaGetParameterBuffer", "cudaLaunchDevice"};
// clang-format on

/// Stands for the names of all members, which the explicit instantiation of a class reaches.
Name all_members(clang::IdentifierTable& identifiers) { return &identifiers.get("template"); }

template <class Visit>
void for_each_name(llvm::ArrayRef<clang::Token> tokens, Name instantiation, Visit visit) {
  for (const clang::Token& token : tokens) {
    if (token.is(tok::identifier)) {
      visit(token.getIdentifierInfo());
    } else if (token.is(tok::kw_template) && &token != &tokens.back() &&
               (&token)[1].isOneOf(tok::kw_class, tok::kw_struct, tok::kw_union) &&
               (&token == tokens.begin() || (&token)[-1].isNot(tok::kw_extern))) {
      visit(instantiation);
    }
  }
}

class Pruner {
 public:
  Pruner(std::vector<clang::Token>& tokens, const SourceMap& map, Name all_members)
      : tokens_(tokens),
        map_(map),
        all_members_(all_members),
        pieces_(find_pieces(tokens)),
        awaited_(pieces_.size()),
        is_kept_(tokens.size()) {
    for (const Piece& piece : pieces_) {
      if (piece.kind == Kind::record) classes_.insert(piece.name);
      if ((piece.kind == Kind::alias && !piece.is_namesake) || piece.kind == Kind::variable)
        aliases_.insert(piece.name);
    }
  }

  void use(Name name) {
    if (!used_.insert(name).second) return;
    if (name == all_members_) {
      for (const Name member : members_) use(member);
    }
    const auto found = waiting_.find(name);
    if (found == waiting_.end()) return;
    for (const unsigned index : found->second) {
      if (--awaited_[index] == 0) ready_.push_back(index);
    }
    waiting_.erase(found);
  }

  Pruned run() && {
    keep(0, tokens_.size(), 0, pieces_.size());
    while (!ready_.empty()) {
      const unsigned index = ready_.pop_back_val();
      const Piece& piece = pieces_[index];
      keep(piece.begin, piece.end, index + 1, index + 1 + piece.inner);
    }

    Pruned result{{llvm::from_range, llvm::make_first_range(waiting_)}, {}};
    if (!used_.contains(all_members_)) result.lacking.insert(all_members_);
    for (const Piece& piece : pieces_) {
      if (is_kept_[piece.begin] || origin_of(piece) == Source::Origin::toolchain) continue;
      for_each_name(slice(piece.begin, piece.end), all_members_,
                    [&](Name name) { result.in_libraries.insert(name); });
    }
    size_t size = 0;
    for (const unsigned at : is_kept_.set_bits()) tokens_[size++] = tokens_[at];
    tokens_.resize(size);
    tokens_.shrink_to_fit();
    return result;
  }

 private:
  using Kind = Piece::Kind;

  llvm::ArrayRef<clang::Token> slice(unsigned begin, unsigned end) const {
    return llvm::ArrayRef(tokens_).slice(begin, end - begin);
  }

  Source::Origin origin_of(const Piece& piece) const {
    return map_.origin_of(tokens_[piece.begin].getLocation());
  }

  /// Keeps a range of tokens, but for those of the pieces in it, which are judged one by one.
  void keep(unsigned begin, unsigned end, unsigned first_piece, unsigned end_piece) {
    const bool is_in_template = first_piece != 0 && pieces_[first_piece - 1].is_template;
    for (unsigned index = first_piece;; index += pieces_[index].inner + 1) {
      const unsigned next = index == end_piece ? end : pieces_[index].begin;
      is_kept_.set(begin, next);
      for_each_name(slice(begin, next), all_members_, [&](Name name) { use(name); });
      if (index == end_piece) return;
      begin = pieces_[index].end;
      if (!is_optional(pieces_[index], is_in_template)) {
        ready_.push_back(index);
      } else if (pieces_[index].kind != Kind::assertion) {
        await_names(index);
      }
    }
  }

  bool is_optional(const Piece& piece, bool is_in_template) const {
    // The effect of this pragma outlasts the declaration that it is in.
    const auto is_packing = [](const clang::Token& t) { return t.is(tok::annot_pragma_pack); };
    if (piece.kind == Kind::other || llvm::any_of(slice(piece.begin, piece.end), is_packing))
      return false;
    const Source::Origin origin = origin_of(piece);
    if (origin == Source::Origin::user) return false;
    // Without `extern` it might define a variable.
    const bool is_prototype = piece.kind == Kind::prototype &&
                              tokens_[piece.begin].is(tok::kw_extern) &&
                              origin == Source::Origin::system;
    return origin == Source::Origin::toolchain || piece.is_template || is_in_template ||
           is_prototype || piece.kind == Kind::alias;
  }

  void await_names(unsigned index) {
    const Piece& piece = pieces_[index];
    const auto await = [&](Name name) {
      if (name == nullptr || used_.contains(name)) return;
      waiting_[name].push_back(index);
      ++awaited_[index];
    };
    if (piece.name != nullptr && (piece.is_member || classes_.contains(piece.scope))) {
      used_.contains(all_members_) ? use(piece.name) : members_.push_back(piece.name);
    }
    await(piece.name);
    if (classes_.contains(piece.scope) && !piece.is_member) await(piece.scope);
    for (size_t i = 0; i < piece.operands.size(); ++i) {
      const auto [name, inner] = piece.operands[i];
      if (classes_.contains(name) && !aliases_.contains(name)) {
        await(name);
      } else {
        i += inner;
      }
    }
    if (awaited_[index] == 0) ready_.push_back(index);
  }

  std::vector<clang::Token>& tokens_;
  const SourceMap& map_;
  Name all_members_;
  std::vector<Piece> pieces_;
  /// The names that are declared as classes, and as what may stand for something else.
  Names classes_, aliases_;
  Names used_;
  llvm::SmallVector<Name> members_;
  llvm::DenseMap<Name, llvm::SmallVector<unsigned, 2>> waiting_;
  /// For each piece, the number of names that it still waits for.
  std::vector<unsigned> awaited_;
  llvm::SmallVector<unsigned> ready_;
  llvm::BitVector is_kept_;
};

}  // namespace

Names names_in(llvm::ArrayRef<clang::Token> tokens, clang::IdentifierTable& identifiers) {
  Names names;
  for_each_name(tokens, all_members(identifiers), [&](Name name) { names.insert(name); });
  return names;
}

std::vector<std::string> spell_names(const Names& names) {
  std::vector<std::string> spellings;
  for (const Name name : names) spellings.push_back(name->getName().str());
  llvm::sort(spellings);
  return spellings;
}

Pruned prune(std::vector<clang::Token>& tokens, const Names& wanted, const SourceMap& map,
             clang::IdentifierTable& identifiers) {
  Pruner pruner(tokens, map, all_members(identifiers));
  for (const Name name : wanted) pruner.use(name);
  for (const llvm::StringRef name : implied_names) pruner.use(&identifiers.get(name));
  return std::move(pruner).run();
}

}  // namespace cuctor

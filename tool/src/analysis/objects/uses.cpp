#include "analysis/objects/uses.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

namespace tok = clang::tok;
using Index = Tokens::Index;

std::optional<Use> spanning(Use use, Use::Kind kind, Index first, Index last, Tokens& tokens) {
  const std::optional<Span> span = tokens.span(first, last);
  if (!span) return std::nullopt;
  use.kind = kind;
  use.span = *span;
  use.in_argument = tokens.span_in_argument(first, last);
  return use;
}

std::optional<Use> spanning(const clang::VarDecl& object, Use::Kind kind, clang::SourceRange range,
                            const Unit& unit) {
  const std::optional<Index> first = unit.tokens.find(range.getBegin());
  const std::optional<Index> last = unit.tokens.find(range.getEnd());
  if (!first || !last) return std::nullopt;
  return spanning(
      {kind, variable_of(object, unit), key_of(object, unit), unit.map.place_of(range.getBegin())},
      kind, *first, *last, unit.tokens);
}

class Finder {
 public:
  Finder(llvm::ArrayRef<Object> objects, const ObjectIndex& index, const Unit& unit)
      : index_(index), unit_(unit), tokens_(unit.tokens) {
    for (const Object& object : objects) {
      if (object.in_toolchain) continue;
      by_variable_[object.variable] = &object;
      if (!object.unmarked) by_identifier_[object.identifier] = &object;
    }
  }

  std::vector<Use> find() {
    for (const ObjectIndex::Reference& reference : index_.references) {
      Use use;
      use.variable = variable_of(*reference.variable, unit_);
      use.place = unit_.map.place_of(reference.expression->getExprLoc());
      const Object* object = by_variable_.lookup(use.variable);
      if (object == nullptr) continue;
      note_spelling(reference, *object, use);
    }
    if (!unit_.errors.all().empty()) note_unparsed_decltypes();
    return std::move(uses_);
  }

 private:
  void note_spelling(const ObjectIndex::Reference& reference, const Object& object,
                     const Use& use) {
    if (object.unmarked) {
      const std::optional<Reason::Kind> obstacle = index_.obstacle_to_call(reference);
      if (obstacle && names_device_copy(*reference.expression, *reference.variable, unit_))
        refuse(use, *obstacle);
      return note_comparison(reference, use);
    }
    if (!fold(reference, use) && reference.must_be_constant) {
      refuse(use, Reason::in_constant_expression);
    }
    if (reference.is_deduced_by_decltype_auto) {
      refuse(use, Reason::decltype_auto);
    }
    const std::optional<Index> first = tokens_.find(reference.expression->getBeginLoc());
    const std::optional<Index> last = tokens_.find(reference.expression->getEndLoc());
    if (!first || !last) return;
    if (object.memory == Memory::constant) note_comparison(reference, use);
    if (!spelled_.insert(*first).second) return;
    if (object.needs_accessor()) edit(use, Use::Kind::name, *first, *last);
    if (tokens_[*first - 1].isNot(tok::l_paren) || tokens_[*last + 1].isNot(tok::r_paren)) return;
    if (tokens_[*first - 2].is(tok::kw_decltype)) {
      edit(use, Use::Kind::declared_type, *first - 2, *last + 1);
    } else if (tokens_[*first - 2].isOneOf(tok::kw_alignof, tok::kw___alignof) &&
               reference.variable->hasAttr<clang::AlignedAttr>()) {
      refuse(use, Reason::alignof_object);
    }
  }

  void note_comparison(const ObjectIndex::Reference& reference, const Use& use) {
    const std::optional<Index> first = tokens_.find(reference.expression->getBeginLoc());
    const std::optional<Index> last = tokens_.find(reference.expression->getEndLoc());
    if (first && last && reference.is_address_compared && reference.function != nullptr &&
        body_side_of(*reference.function, unit_) != Side::host)
      edit(use, Use::Kind::compared_address, *first, *last);
  }

  /// A reference cannot take part in a constant expression, even one that needs only its type, as
  /// `std::size(name)` does. Such a call gives way to its value.
  bool fold(const ObjectIndex::Reference& reference, Use use) {
    const clang::CallExpr* call = reference.constant_call;
    if (call == nullptr) return false;
    const std::optional<Index> first = tokens_.find(call->getBeginLoc());
    const std::optional<Index> last = tokens_.find(call->getEndLoc());
    if (!first || !last) return false;
    // A template is met before its instances, which may not differ from it.
    const auto [known, is_new] = folded_.try_emplace(*first, false);
    if (!is_new || call->isValueDependent()) return known->second;
    const std::optional<llvm::APSInt> value = call->getIntegerConstantExpr(unit_.ast);
    if (!value || !value->isRepresentableByInt64()) return false;
    use.value = value->getExtValue();
    edit(std::move(use), Use::Kind::constant_call, *first, *last);
    return known->second = true;
  }

  void edit(Use use, Use::Kind kind, Index first, Index last) {
    const std::optional<Use> edited = spanning(use, kind, first, last, tokens_);
    edited ? uses_.push_back(*edited) : refuse(std::move(use), Reason::in_system_macro);
  }

  void refuse(Use use, Reason::Kind obstacle) {
    use.kind = Use::Kind::unpreservable;
    use.obstacle = obstacle;
    uses_.push_back(std::move(use));
  }

  /// Most uses that are lost to one of Clang's errors need no edit, or fail to compile without it.
  /// `decltype(name)` would compile, and mean something else.
  void note_unparsed_decltypes() {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].isNot(tok::kw_decltype) ||
          index_.decltype_operands.contains(tokens_[i + 2].getLocation())) {
        continue;
      }
      Index end = i + 2;
      while (tokens_[end].isOneOf(tok::identifier, tok::coloncolon)) ++end;
      const Object* object = by_identifier_.lookup(tokens_.spelling(end - 1));
      if (object == nullptr || !tokens_[end].isOneOf(tok::r_paren, tok::less)) continue;
      Use use;
      use.variable = object->variable;
      use.place = unit_.map.place_of(tokens_[i].getLocation());
      refuse(use, Reason::unparsed_decltype);
    }
  }

  const ObjectIndex& index_;
  const Unit& unit_;
  Tokens& tokens_;
  llvm::StringMap<const Object*> by_variable_;
  llvm::StringMap<const Object*> by_identifier_;
  /// Each instance of a template repeats the uses in its text.
  llvm::DenseSet<Index> spelled_;
  llvm::DenseMap<Index, bool> folded_;
  std::vector<Use> uses_;
};

}  // namespace

std::vector<Use> find_uses(llvm::ArrayRef<Object> objects, const ObjectIndex& index,
                           const Unit& unit) {
  return Finder(objects, index, unit).find();
}

std::optional<Use> edit_at(const ObjectIndex::Reference& reference, Use::Kind kind,
                           const Unit& unit) {
  return spanning(*reference.variable, kind, reference.expression->getSourceRange(), unit);
}

std::optional<Use> edit_at(const clang::VarDecl& variable, Use::Kind kind, const Unit& unit) {
  return spanning(variable, kind, variable.getLocation(), unit);
}

std::vector<Use> protect_braces(const clang::VarDecl& object, llvm::ArrayRef<Reached> code,
                                const Unit& unit) {
  std::vector<Use> uses;
  for (const auto& [effects, function, route, entry] : code) {
    // A template goes to the host compiler as it is written.
    if (function != nullptr &&
        (function->isTemplateInstantiation() || unit.map.in_toolchain(*function)))
      continue;
    for (const auto& [construction, elements, are_arguments] : effects->doubled_braces) {
      // The outermost braces move to the init function, in a form that is safe.
      if (construction == object.getInit()->IgnoreImplicit() && !object.isInline()) continue;
      const clang::SourceRange braces = braces_of(*construction);
      const std::optional<std::string> type =
          spell(construction->getType().getUnqualifiedType(), "", unit.ast);
      std::optional<Use> use;
      if ((function == nullptr || unit.map.is_editable(braces.getBegin())) &&
          (type || are_arguments))
        use = spanning(object, are_arguments ? Use::Kind::listed_braces : Use::Kind::empty_braces,
                       braces, unit);
      if (!use && elements == 1) continue;
      if (!use) {
        use = {Use::Kind::unpreservable, variable_of(object, unit), "",
               unit.map.place_of(braces.getBegin())};
        use->obstacle = Reason::braces_doubled;
      }
      if (use->kind == Use::Kind::empty_braces) {
        const bool follows_declarator =
            unit.tokens[unit.tokens.find(braces.getBegin()).value() - 1].is(tok::identifier);
        use->replacement = (follows_declarator ? " = " : "") + *type + "({})";
      }
      uses.push_back(std::move(*use));
    }
  }
  return uses;
}

}  // namespace cuctor

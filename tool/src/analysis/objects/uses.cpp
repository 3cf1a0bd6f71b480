#include "analysis/objects/uses.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

namespace tok = clang::tok;
using Index = Tokens::Index;

class Finder {
 public:
  Finder(llvm::ArrayRef<Object> objects, const Census& census, const Unit& unit, Reach& reach,
         bool passes_can_differ)
      : census_(census),
        unit_(unit),
        tokens_(unit.tokens),
        reach_(reach),
        may_build_on_device_(passes_can_differ) {
    for (const Object& object : objects) {
      if (object.in_toolchain) continue;
      by_variable_[object.variable] = &object;
      by_identifier_[object.identifier] = &object;
      may_build_on_device_ |= object.construction.device_only || object.shape->vtable ||
                              object.construction.prefers_device || object.parallel ||
                              !object.shape->fields.empty() || object.destruction;
    }
  }

  std::vector<Use> find(bool is_host_pass) {
    for (const Census::Reference& reference : census_.references) {
      Use use;
      use.variable = variable_of(*reference.variable, unit_);
      use.place = unit_.map.place_of(reference.expression->getExprLoc());
      const Object* object = by_variable_.lookup(use.variable);
      if (object == nullptr) continue;
      note_spelling(reference, *object, use);
      if (is_host_pass) note_host_access(reference, use);
    }
    if (!unit_.errors.all().empty()) note_unparsed_decltypes();
    return std::move(uses_);
  }

 private:
  void note_spelling(const Census::Reference& reference, const Object& object, const Use& use) {
    if (!fold(reference, use) && reference.must_be_constant) {
      refuse(use, "its value or address is needed in a constant expression",
             "make that use a run-time one");
    }
    if (reference.is_deduced_by_decltype_auto) {
      refuse(use, "'decltype(auto)' would deduce a reference to it",
             "write 'auto' for a copy, or 'auto&' for a reference");
    }
    const std::optional<Index> first = tokens_.find(reference.expression->getBeginLoc());
    const std::optional<Index> last = tokens_.find(reference.expression->getEndLoc());
    if (!first || !last) return;
    if (reference.is_address_compared && object.memory == Memory::constant &&
        reference.function != nullptr && body_side_of(*reference.function, unit_) != Side::host) {
      edit(use, Use::Kind::compared_address, *first, *last);
    }
    if (!spelled_.insert(*first).second) return;
    if (object.needs_accessor()) edit(use, Use::Kind::name, *first, *last);
    if (tokens_[*first - 1].isNot(tok::l_paren) || tokens_[*last + 1].isNot(tok::r_paren)) return;
    if (tokens_[*first - 2].is(tok::kw_decltype)) {
      edit(use, Use::Kind::declared_type, *first - 2, *last + 1);
    } else if (tokens_[*first - 2].isOneOf(tok::kw_alignof, tok::kw___alignof) &&
               reference.variable->hasAttr<clang::AlignedAttr>()) {
      refuse(use, "'alignof' would give the alignment of its type", "name the alignment itself");
    }
  }

  /// A reference cannot take part in a constant expression, even one that needs only its type, as
  /// `std::size(name)` does. Such a call gives way to its value.
  bool fold(const Census::Reference& reference, Use use) {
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
    const std::optional<Span> span = tokens_.span(first, last);
    if (!span) return refuse(use, "this use lies in a system header's macro", "expand the macro");
    use.kind = kind;
    use.span = *span;
    use.in_argument = tokens_.span_in_argument(first, last);
    uses_.push_back(std::move(use));
  }

  void refuse(Use use, std::string what, std::string way_out) {
    use.kind = Use::Kind::unpreservable;
    use.what = std::move(what);
    use.way_out = std::move(way_out);
    uses_.push_back(std::move(use));
  }

  void note_host_access(const Census::Reference& reference, Use use) {
    if (!reference.treatment || reference.initializes_device_object ||
        reference.variable->isLocalVarDecl()) {
      return;
    }
    use.access = reference.treatment->is_lent ? Access::read : reference.treatment->access;
    use.may_change = reference.treatment->access != Access::read && !reference.treatment->is_const;
    use.may_follow = use.access == Access::address && !reference.treatment->is_only_named;
    if (use.access == Access::address && !use.may_change && !use.may_follow) return;
    use.is_expected = reference.treatment->is_lent;
    if (const clang::FunctionDecl* function = reference.function) {
      const Side side = body_side_of(*function, unit_);
      if (side != Side::host && (side != Side::both || !is_reached_from_host(function))) return;
      use.is_expected |= side == Side::both || reach_.reached().contains(function);
    }
    use.kind = Use::Kind::host_access;
    use.object = key_of(*reference.variable, unit_);
    uses_.push_back(std::move(use));
  }

  /// This matters only for device-built objects, and takes a walk over all host code to answer.
  bool is_reached_from_host(const clang::FunctionDecl* function) {
    if (!may_build_on_device_) return false;
    if (!reached_from_host_) reached_from_host_ = reach_.reached_from_host();
    return reached_from_host_->contains(function);
  }

  /// Most uses that are lost to one of Clang's errors need no edit, or fail to compile without it.
  /// `decltype(name)` would compile, and mean something else.
  void note_unparsed_decltypes() {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].isNot(tok::kw_decltype) ||
          census_.decltype_operands.contains(tokens_[i + 2].getLocation())) {
        continue;
      }
      Index end = i + 2;
      while (tokens_[end].isOneOf(tok::identifier, tok::coloncolon)) ++end;
      const Object* object = by_identifier_.lookup(tokens_.spelling(end - 1));
      if (object == nullptr || !tokens_[end].isOneOf(tok::r_paren, tok::less)) continue;
      Use use;
      use.variable = object->variable;
      use.place = unit_.map.place_of(tokens_[i].getLocation());
      refuse(use, "'decltype' names it in code that Clang cannot parse", "write the type itself");
    }
  }

  const Census& census_;
  const Unit& unit_;
  Tokens& tokens_;
  Reach& reach_;
  bool may_build_on_device_;
  llvm::StringMap<const Object*> by_variable_;
  llvm::StringMap<const Object*> by_identifier_;
  std::optional<Reach::Functions> reached_from_host_;
  /// Each instance of a template repeats the uses in its text.
  llvm::DenseSet<Index> spelled_;
  llvm::DenseMap<Index, bool> folded_;
  std::vector<Use> uses_;
};

}  // namespace

std::vector<Use> find_uses(llvm::ArrayRef<Object> objects, const Census& census, const Unit& unit,
                           Reach& reach, bool is_host_pass, bool passes_can_differ) {
  return Finder(objects, census, unit, reach, passes_can_differ).find(is_host_pass);
}

}  // namespace cuctor

#include "analysis/objects/shared_members.h"

#include "analysis/flow/pointer_flow.h"
#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

bool is_constructor(const Reached& code) {
  return isa_and_nonnull<clang::CXXConstructorDecl>(code.function);
}

/// The members that are no classes, at any depth, in their order.
void list_leaves(clang::QualType type, std::vector<const clang::FieldDecl*>& leaves) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isUnion()) return;
  for (const clang::CXXBaseSpecifier& base : record->bases()) list_leaves(base.getType(), leaves);
  for (const clang::FieldDecl* field : record->fields()) {
    if (!field->getType()->getBaseElementTypeUnsafe()->isRecordType()) leaves.push_back(field);
    list_leaves(field->getType(), leaves);
  }
}

/// What a function does with a variable's name.
struct NameUses {
  bool may_write = false;
  /// The members that it selects. Absent if it also does anything else.
  std::optional<Members> selected = Members();
};

void note_uses(std::vector<const clang::Stmt*>& ancestry, const clang::VarDecl& variable,
               NameUses& uses) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(ancestry.back());
  if (name != nullptr && name->getDecl() == &variable) {
    const LvalueUse use = use_of_lvalue(ancestry);
    uses.may_write |= use != LvalueUse::loaded && !is_lent_as_const(ancestry);
    const auto* member = dyn_cast<clang::MemberExpr>(through_parts(ancestry).back());
    const auto* field =
        member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
    if (field == nullptr || !field->getType()->isScalarType() || use == LvalueUse::other)
      uses.selected.reset();
    if (uses.selected) uses.selected->insert(field);
  }
  for (const clang::Stmt* child : ancestry.back()->children()) {
    ancestry.push_back(child);
    if (child != nullptr) note_uses(ancestry, variable, uses);
    ancestry.pop_back();
  }
}

/// What `owner` may write of `variable` itself.
struct Writes {
  /// Absent if that may be any.
  std::optional<Members> members;
  /// Whether it also does so through a cast, or by stepping from one member to the next.
  bool overrun_members = false;
};

Writes find_writes(const clang::VarDecl& variable, const clang::FunctionDecl& owner,
                   CallGraph& graph) {
  PointerFlow flows(graph, /*sees_all_code=*/false, /*follows_shared_members=*/true);
  const Flow* flow = flows.of(owner);
  const Region* region = flows.regions().global(variable);
  if (flow == nullptr || flow->touches.lookup(region).has(Touch::unseen)) return {};
  Writes writes{Members()};
  for (const auto& [at, value, location] : flow->stores) {
    const bool is_here = at.to == region;
    writes.overrun_members |= is_here && at.is_untyped;
    if (is_here ? at.field == nullptr || at.is_untyped : value.to == region) writes.members.reset();
    if (is_here && writes.members) writes.members->insert(at.field);
  }
  return writes;
}

}  // namespace

std::optional<Reason> find_unset_member(const clang::VarDecl& variable, CallGraph& graph) {
  const Unit& unit = graph.unit();
  const FunctionEffects root = effects_of(*variable.getInit(), unit);
  Members constructed;
  for (const Reached& each : graph.from(root)) constructed.insert_range(each.effects->set_members);

  const auto* owner = cast<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
  if (owner->getBody() == nullptr) return std::nullopt;
  std::vector<const clang::Stmt*> ancestry = {owner->getBody()};
  NameUses uses;
  note_uses(ancestry, variable, uses);
  Members read;
  Members set;
  for (const clang::FunctionDecl* entry : graph.index().device_entries) {
    const std::vector<Reached> code = graph.from(entry);
    if (llvm::none_of(code, [&](const Reached& each) { return each.function == owner; })) continue;
    for (const Reached& each : code) {
      if (each.function != nullptr && unit.errors.has_error_within(each.function->getSourceRange()))
        return std::nullopt;
      if (is_constructor(each)) continue;
      read.insert_range(each.effects->read_lasting_members);
      if (uses.may_write) set.insert_range(each.effects->set_members);
    }
  }

  std::vector<const clang::FieldDecl*> leaves;
  list_leaves(variable.getType(), leaves);
  llvm::erase_if(leaves, [&](const clang::FieldDecl* field) {
    return !constructed.contains(field) || !read.contains(field) ||
           (uses.selected && !uses.selected->contains(field));
  });
  // So far, a member counts as set if it is in any object of the class.
  const Writes writes =
      uses.may_write && !leaves.empty() ? find_writes(variable, *owner, graph) : Writes();
  for (const clang::FieldDecl* field : leaves) {
    if (set.contains(field) && (!writes.members || writes.members->contains(field))) continue;
    return unit.map.reason_at(
        field->getLocation(),
        writes.overrun_members ? Reason::constructor_may_be_needed : Reason::only_constructor_sets,
        field->getNameAsString());
  }
  return std::nullopt;
}

}  // namespace cuctor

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

/// Whether the statement at the end of `ancestry` does more with `variable` than read it.
bool may_write(std::vector<const clang::Stmt*>& ancestry, const clang::VarDecl& variable) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(ancestry.back())) {
    return name->getDecl() == &variable && use_of_lvalue(ancestry) != LvalueUse::loaded &&
           !is_lent_as_const(ancestry);
  }
  return llvm::any_of(ancestry.back()->children(), [&](const clang::Stmt* child) {
    ancestry.push_back(child);
    const bool writes = child != nullptr && may_write(ancestry, variable);
    ancestry.pop_back();
    return writes;
  });
}

/// The members of `variable` itself that `owner` may write. Absent if that may be any.
std::optional<Members> written_members(const clang::VarDecl& variable,
                                       const clang::FunctionDecl& owner, CallGraph& graph) {
  PointerFlow flows(graph, /*sees_all_code=*/false, /*follows_shared_members=*/true);
  const Flow* flow = flows.of(owner);
  const Region* region = flows.regions().global(variable);
  if (flow == nullptr || flow->touches.lookup(region).has(Touch::unseen)) return std::nullopt;
  Members written;
  for (const auto& [at, value, location] : flow->stores) {
    if (value.to == region && at.to != region) return std::nullopt;
    if (at.to != region) continue;
    if (at.field == nullptr || at.is_untyped) return std::nullopt;
    written.insert(at.field);
  }
  return written;
}

}  // namespace

std::optional<Reason> find_unset_member(const clang::VarDecl& variable, CallGraph& graph) {
  const Unit& unit = graph.unit();
  const FunctionEffects root = effects_of(*variable.getInit(), unit);
  Members constructed;
  for (const Reached& each : graph.from(root)) constructed.insert_range(each.effects->set_members);

  const auto* owner = cast<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
  std::vector<const clang::Stmt*> ancestry = {owner->getBody()};
  const bool is_written = owner->getBody() == nullptr || may_write(ancestry, variable);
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
      if (is_written) set.insert_range(each.effects->set_members);
    }
  }

  std::vector<const clang::FieldDecl*> leaves;
  list_leaves(variable.getType(), leaves);
  llvm::erase_if(leaves, [&](const clang::FieldDecl* field) {
    return !constructed.contains(field) || !read.contains(field);
  });
  // So far, a member counts as set if it is in any object of the class.
  const std::optional<Members> written =
      is_written && !leaves.empty() ? written_members(variable, *owner, graph) : std::nullopt;
  const auto is_written_here = [&](const clang::FieldDecl* field) {
    return !written || written->contains(field);
  };
  for (const clang::FieldDecl* field : leaves) {
    if (!set.contains(field) || !is_written_here(field))
      return unit.map.reason_at(field->getLocation(), Reason::only_constructor_sets,
                                field->getNameAsString());
  }
  return std::nullopt;
}

}  // namespace cuctor

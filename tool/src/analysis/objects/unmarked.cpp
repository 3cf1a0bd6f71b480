#include "analysis/objects/unmarked.h"

#include "analysis/flow/evaluator.h"
#include "analysis/flow/program_flow.h"
#include "analysis/layout/constant_bytes.h"
#include "analysis/objects/uses.h"
#include "analysis/rules/clang_rules.h"
#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

std::optional<Reason::Kind> obstacle_to_copy(const VarDecl& variable) {
  if (isa<clang::DecompositionDecl>(variable)) return Reason::is_binding;
  if (variable.getType()->isReferenceType()) return Reason::is_reference;
  if (variable.getTLSKind() != VarDecl::TLS_None) return Reason::is_thread_local;
  if (!spell_variable(variable)) return Reason::out_of_reach;
  if (is_hidden_by_outer_name(variable)) return Reason::is_hidden;
  if (variable.getType()->isIncompleteType()) return Reason::has_unknown_size;
  return std::nullopt;
}

Use use_of_copy(const clang::Expr& name, const VarDecl& variable, const Unit& unit) {
  std::optional<Use> use = edit_at({&name, &variable}, Use::Kind::device_copy, unit);
  if (!use) {
    use = {Use::Kind::unpreservable, variable_of(variable, unit), key_of(variable, unit),
           unit.map.place_of(name.getExprLoc())};
    use->obstacle = Reason::in_system_macro;
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&name);
      member != nullptr && !member->isImplicitAccess())
    use->replacement = member->isArrow() ? "->" : ".";
  return std::move(*use);
}

/// The runtime copies read-only numbers wherever they are.
bool needs_copy_as_target(const VarDecl& variable, const Unit& unit) {
  const bool is_read_only = !is_writable(variable) && !holds_pointer(variable.getType()) &&
                            constant_value(variable) != nullptr;
  return !is_read_only && variable.hasDefinition() && !obstacle_to_copy(variable) &&
         !is_device_object(variable, unit) && !has_unread_mark(variable, unit);
}

}  // namespace

bool add_pointer_targets(const ObjectIndex& index, Unit& unit) {
  std::vector<const VarDecl*> holders;
  for (const auto& [variable, names] : unit.unmarked) {
    if (holds_pointer(variable->getType())) holders.push_back(variable);
  }
  if (holders.empty()) return false;
  CallGraph graph(unit, index.code);
  PointerFlow flows(graph, /*sees_all_code=*/false);
  ProgramFlow program(flows);
  program.run_rest();
  llvm::SetVector<const VarDecl*> targets;
  for (const VarDecl* holder : holders) targets.insert_range(program.host_globals_behind(*holder));
  const size_t before = unit.unmarked.size();
  for (const VarDecl* target : targets) {
    if (!needs_copy_as_target(*target, unit)) continue;
    unit.unmarked.try_emplace(target->getCanonicalDecl());
    unit.has_pointer_targets = true;
  }
  return unit.unmarked.size() != before;
}

void space_unmarked(const Unit& unit, std::vector<Use>& uses) {
  if (!unit.has_pointer_targets) return;
  // Where all start at a multiple of it and no size is one, none starts at the end of another.
  constexpr int64_t widest_spacing = 64 << 10;
  int64_t spacing = 1;
  std::vector<const VarDecl*> definitions;
  for (const auto& [variable, names] : unit.unmarked) {
    const VarDecl* definition = variable->getDefinition();
    if (definition == nullptr || !definition->getLocation().isFileID() ||
        definition->getTemplateSpecializationKind() != clang::TSK_Undeclared ||
        !unit.map.is_editable(definition->getLocation()) || obstacle_to_copy(*definition))
      continue;
    definitions.push_back(definition);
    const int64_t size = unit.ast.getTypeSizeInChars(definition->getType()).getQuantity();
    if (size % widest_spacing != 0)
      spacing = std::max(spacing, int64_t{2} << llvm::countr_zero<uint64_t>(size));
  }
  for (const VarDecl* definition : definitions) {
    std::optional<Use> use = edit_at(*definition, Use::Kind::spaced_global, unit);
    if (!use || unit.ast.getDeclAlign(definition).getQuantity() > spacing) continue;
    use->value = spacing;
    uses.push_back(std::move(*use));
  }
}

void describe_unmarked(const VarDecl& variable, const Unit& unit, Object& object,
                       std::vector<Use>& uses) {
  const auto& names = unit.unmarked.find(variable.getCanonicalDecl())->second;
  // Another file's definition may take the place of a weak one.
  const VarDecl* initialized =
      variable.getMostRecentDecl()->isWeak() ? nullptr : variable.getInitializingDeclaration();
  object.is_defined = true;
  object.in_toolchain = false;
  object.is_constant_initialized =
      initialized != nullptr &&
      (!initialized->hasInit() || initialized->hasConstantInitialization());
  // The copy has storage of its own, whatever form the declaration has.
  object.template_arguments.reset();
  object.hides_address = false;
  if (const std::optional<Reason::Kind> obstacle = obstacle_to_copy(variable))
    object.obstacle = {*obstacle, object.place};

  Unmarked& unmarked = object.unmarked.emplace();
  unmarked.is_named = !names.empty();
  unmarked.may_go_unnoticed = may_escape_clang(variable, unit);
  unmarked.use =
      unmarked.is_named ? unit.map.place_of(names.front().first->getExprLoc()) : object.place;
  unmarked.spelling = spell_variable(variable).value_or("");
  unmarked.may_start_late =
      !object.is_constant_initialized &&
      (initialized == nullptr ||
       clang::isTemplateInstantiation(variable.getTemplateSpecializationKind()));
  if (object.is_immutable && object.is_constant_initialized && !object.obstacle &&
      object.layout->size <= largest_baked_object)
    unmarked.value = constant_bytes(*initialized);
  for (const auto& [name, may_be_constant] : names)
    uses.emplace_back(use_of_copy(*name, variable, unit)).may_be_constant = may_be_constant;
}

}  // namespace cuctor

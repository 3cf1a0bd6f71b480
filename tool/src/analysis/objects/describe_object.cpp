#include "analysis/objects/describe_object.h"

#include "analysis/effects/purity.h"
#include "analysis/effects/total_effects.h"
#include "analysis/objects/function_scope.h"
#include "analysis/objects/host_arguments.h"
#include "analysis/objects/shared_members.h"
#include "analysis/objects/unmarked.h"
#include "analysis/objects/uses.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/clang_rules.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

bool stands_for_its_object(const VarDecl& variable) {
  if (variable.isTemplated() || variable.isLocalExternDecl()) return false;
  if (const VarDecl* definition = variable.getDefinition()) return definition == &variable;
  // A template that is only measured, as by `sizeof`, makes no object.
  return variable.isFirstDecl() &&
         variable.getTemplateSpecializationKind() != clang::TSK_ImplicitInstantiation;
}

/// The first part of an initializer that `matches`, outside any lambda.
const clang::Stmt* find_in(const clang::Stmt* statement,
                           llvm::function_ref<bool(const clang::Stmt*)> matches) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement)) return nullptr;
  if (matches(statement)) return statement;
  for (const clang::Stmt* child : statement->children()) {
    if (const clang::Stmt* found = find_in(child, matches)) return found;
  }
  return nullptr;
}

std::optional<Reason> obstacle_of(const ObjectIndex::Variable& entry, const Object& object,
                                  const Unit& unit) {
  const VarDecl& variable = *entry.decl;
  const clang::SourceLocation here = variable.getLocation();
  if (object.in_toolchain) return unit.map.reason_at(here, Reason::in_toolkit_header);
  if (variable.getType()->isReferenceType()) return unit.map.reason_at(here, Reason::is_reference);
  if (variable.isConstexpr()) return unit.map.reason_at(here, Reason::is_constexpr);
  if (variable.isStaticDataMember()) return unit.map.reason_at(here, Reason::is_data_member);
  if (const clang::Stmt* name = find_in(variable.getInit(), llvm::IsaPred<clang::PredefinedExpr>)) {
    return unit.map.reason_at(name->getBeginLoc(), Reason::names_its_function);
  }
  const auto is_kept_alive = [&](const clang::Stmt* part) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(part);
    return temporary != nullptr && temporary->getExtendingDecl() == &variable;
  };
  if (const clang::Stmt* temporary = find_in(variable.getInit(), is_kept_alive)) {
    return unit.map.reason_at(temporary->getBeginLoc(), Reason::keeps_temporary);
  }
  for (const VarDecl* declaration : variable.redecls()) {
    if (declaration->isLocalExternDecl()) {
      return unit.map.reason_at(declaration->getLocation(), Reason::redeclared_in_function);
    }
  }
  if (object.template_arguments && object.template_arguments->empty())
    return unit.map.reason_at(here, Reason::unnamed_template_arguments);
  if (object.local) {
    const auto& function = cast<clang::FunctionDecl>(*variable.getParentFunctionOrMethod());
    if (body_side_of(function, unit) == Side::host) {
      return unit.map.reason_at(here, Reason::in_host_function);
    }
    if (!isa<clang::CompoundStmt>(entry.ancestry[entry.ancestry.size() - 2])) {
      return unit.map.reason_at(here, Reason::not_in_block);
    }
  }
  return std::nullopt;
}

bool overloads_address_operator(const clang::CXXRecordDecl* record) {
  if (record == nullptr || !record->hasDefinition()) return false;
  const auto is_unary_ampersand = [](const clang::CXXMethodDecl* method) {
    return method->getOverloadedOperator() == clang::OO_Amp && method->getNumParams() == 0;
  };
  return llvm::any_of(record->methods(), is_unary_ampersand) ||
         llvm::any_of(record->bases(), [](const clang::CXXBaseSpecifier& base) {
           return overloads_address_operator(base.getType()->getAsCXXRecordDecl());
         });
}

/// Whether each element of an array is initialized alike, and so by one line of code.
bool is_uniform(const VarDecl& variable) {
  return variable.hasInit() && isa<clang::CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
}

Object describe_declaration(const ObjectIndex::Variable& entry, const Unit& unit,
                            Layouts& layouts) {
  const VarDecl& variable = *entry.decl;
  const Memory memory = memory_of(variable, unit).value_or(Memory::device);
  const clang::QualType type = variable.getType();
  const VarDecl* pattern = pattern_of(variable);
  const auto is_marked = [&](llvm::StringRef mark) {
    return has_mark(variable, mark) || (pattern != nullptr && has_mark(*pattern, mark));
  };

  Object object;
  object.key = key_of(variable, unit);
  object.variable = variable_of(variable, unit);
  object.name = display_name(variable);
  object.identifier = variable.getNameAsString();
  object.place = unit.map.place_of(variable.getLocation());
  object.memory = memory;
  object.is_defined = variable.getDefinition() != nullptr;
  object.is_const = unit.ast.getBaseElementType(type).isConstQualified();
  object.is_inline = is_defined_by_each_file(variable);
  object.in_toolchain = unit.map.in_toolchain(variable);
  object.has_internal_linkage = !variable.hasExternalFormalLinkage();
  object.no_init =
      is_marked("no_init") || (memory == Memory::shared && is_set_up_by_hand(type, unit));
  object.keeps_host_pointers = is_marked("host_pointer");
  object.layout = layouts.of(type);
  object.parallel = is_marked("parallel") && object.layout->elements() != 0 && is_uniform(variable);
  object.manual = is_marked("manual");
  object.is_immutable = !is_writable(variable);
  object.hides_address = overloads_address_operator(type->getAsCXXRecordDecl());
  object.scope = scope_of(variable);
  if (const auto* instance = dyn_cast<clang::VarTemplateSpecializationDecl>(&variable)) {
    object.template_arguments = spell(instance->getTemplateArgs().asArray(), unit.ast).value_or("");
    object.is_explicit_specialization = instance->isExplicitSpecialization();
  }
  object.symbol = symbol_of(variable, unit.ast);
  if (is_unmarked_object(variable, unit)) return object;
  if (variable.isLocalVarDecl()) object.local = local_scope_of(entry, unit);
  object.obstacle = obstacle_of(entry, object, unit);
  return object;
}

/// Whether a pointer to a member is left as it starts, which is null and so not zero.
bool leaves_member_pointer(clang::QualType type, const Members& set,
                           llvm::DenseSet<const clang::CXXRecordDecl*>& seen) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !seen.insert(record).second) return false;
  return llvm::any_of(
             record->bases(),
             [&](const auto& base) { return leaves_member_pointer(base.getType(), set, seen); }) ||
         llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
           return field->getType()->getBaseElementTypeUnsafe()->isMemberDataPointerType()
                      ? !set.contains(field)
                      : leaves_member_pointer(field->getType(), set, seen);
         });
}

void describe_construction(const VarDecl& variable, ProgramFlow& program, Layouts& layouts,
                           Object& object, View& view) {
  CallGraph& graph = program.flows().graph();
  const Unit& unit = graph.unit();
  const FunctionEffects root = effects_of(*variable.getInit(), unit);
  const std::vector<Reached> code = graph.from(root);
  object.construction = total_effects(code, unit);
  object.impurity = find_impurity(code, unit);
  if (object.memory == Memory::shared) {
    if (object.local && object.rejection)
      object.local->unset_member = find_unset_member(variable, graph);
    return;
  }
  object.is_constant_initialized = !object.local && variable.hasConstantInitialization();
  if (object.construction.host_only && !object.unmarked)
    object.split = split_initializer(*variable.getInit(), program, layouts);
  program.construct(variable, object.construction);
  if (object.unmarked) return;
  llvm::append_range(view.uses, protect_braces(variable, code, unit));

  if ((object.local || object.template_arguments) && !object.obstacle && is_uniform(variable)) {
    Members set;
    for (const Reached& each : code) set.insert_range(each.effects->set_members);
    llvm::DenseSet<const clang::CXXRecordDecl*> seen;
    if (leaves_member_pointer(variable.getType(), set, seen))
      object.obstacle = {Reason::unset_member_pointer, object.place};
  }
}

}  // namespace

void describe_unmarked_object(const VarDecl& canonical, ProgramFlow& program, Layouts& layouts,
                              View& view) {
  const Unit& unit = program.flows().unit();
  const VarDecl* initialized = canonical.getInitializingDeclaration();
  const VarDecl& variable = initialized != nullptr ? *initialized : *canonical.getMostRecentDecl();
  Object& object = view.objects.emplace_back(describe_declaration({&variable}, unit, layouts));
  describe_unmarked(variable, unit, object, view.uses);
  if (variable.hasInit() && !object.obstacle && !object.unmarked->value)
    describe_construction(variable, program, layouts, object, view);
}

void describe_object(const ObjectIndex::Variable& entry, ProgramFlow& program, Layouts& layouts,
                     View& view) {
  const Unit& unit = program.flows().unit();
  const VarDecl& variable = *entry.decl;
  if (!stands_for_its_object(variable)) return;
  Object& object = view.objects.emplace_back(describe_declaration(entry, unit, layouts));
  if (!object.is_defined || object.in_toolchain || variable.isInvalidDecl()) return;

  object.rejection = rejection_of(variable, object.memory, unit);
  if (unit.refusals.contains(object.place) &&
      (!object.rejection || object.rejection->kind == Reason::too_long_to_judge))
    object.rejection = {Reason::refused_by_compiler, object.place};
  if (object.no_init) return;
  if (is_missed_by_other_files(variable, unit))
    object.host.is_handed_out = object.host.misses_constant = true;
  object.is_miscompiled = is_miscompiled(variable, unit);
  const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(variable.getInit());
  object.has_initial_value = variable.hasInit() && (made == nullptr || made->getNumArgs() != 0 ||
                                                    !made->getConstructor()->isTrivial());
  if (variable.hasInit()) describe_construction(variable, program, layouts, object, view);
  if (!has_empty_destructor(variable.getType(), unit)) {
    const FunctionEffects root = effects_of_destroying(variable.getType(), unit);
    object.destruction = total_effects(program.flows().graph().from(root), unit);
    program.destroy(variable, *object.destruction);
  }
}

}  // namespace cuctor

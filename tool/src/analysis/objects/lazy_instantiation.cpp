#include "analysis/objects/lazy_instantiation.h"

#include "analysis/flow/evaluator.h"
#include "analysis/objects/unmarked.h"
#include "analysis/reach/device_reach.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

/// In a template, even `T::size - 1` is a call of an operator, so those do not count.
bool has_call(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  return (isa<clang::CallExpr>(statement) && !isa<clang::CXXOperatorCallExpr>(statement)) ||
         llvm::any_of(statement->children(), has_call);
}

bool is_named_constant(const VarDecl& variable, const Unit& unit) {
  if (!variable.isStaticLocal() || variable.hasAttrs()) return false;
  const VarDecl* pattern = pattern_of(variable);
  const VarDecl& written = pattern != nullptr ? *pattern : variable;
  return unit.map.origin_of(written.getLocation()) != Source::Origin::user &&
         written.isTemplated() && written.getType().isConstQualified() &&
         written.getType()->isIntegerType() && !has_call(written.getInit());
}

/// Whether what is known of a use depends on templates that any code may instantiate.
bool depends_on_instances(const ObjectIndex::Reference& reference, const Unit& unit) {
  if (unit.map.in_toolchain(*reference.variable)) return false;
  // As a template's argument, the object is named again in each instance.
  if (reference.must_be_constant) return true;
  // Outside a function, the use may be part of a class template or a variable template.
  if (reference.function == nullptr) return !reference.initializes_device_object;
  // Whether the host runs a function for both sides is known only from all of the host's code.
  return reference.function->isTemplated() || body_side_of(*reference.function, unit) == Side::both;
}

/// Whether the code makes a call whose target may be in any instance.
bool has_open_call(llvm::ArrayRef<Reached> code, const Unit& unit) {
  return llvm::any_of(code, [&](const Reached& each) {
    return llvm::any_of(each.effects->calls, [](const auto& call) { return call.is_virtual; }) ||
           (!each.effects->indirect_calls.empty() &&
            (each.function == nullptr || !unit.map.in_toolchain(*each.function)));
  });
}

/// Whether the host and the kernels may share an object in ways that only all of their code can
/// show.
bool needs_all_code(const ObjectIndex& index, const Unit& unit) {
  const auto may_run_on_host = [&](const ObjectIndex::Reference& reference) {
    const bool is_plain_symbol =
        reference.symbol_call != nullptr && is_cuda_call(*reference.symbol_call, unit);
    return reference.is_evaluated && !is_plain_symbol &&
           !unit.map.in_toolchain(*reference.variable) &&
           (reference.function != nullptr ? runs_on_host(*reference.function, unit)
                                          : !reference.initializes_device_object);
  };
  CallGraph graph(unit, index.code);
  const auto may_be_shared = [&](const ObjectIndex::Variable& entry) {
    const VarDecl& variable = *entry.decl;
    if (unit.map.in_toolchain(variable) || variable.isTemplated() || variable.isInvalidDecl() ||
        !variable.hasInit())
      return false;
    const Memory memory = memory_of(variable, unit).value();
    if (!rejection_of(variable, memory, unit)) return false;
    const FunctionEffects root = effects_of(*variable.getInit(), unit);
    return memory == Memory::shared || holds_pointer(variable.getType()) ||
           llvm::any_of(graph.from(root), [&](const Reached& each) {
             return llvm::any_of(each.effects->host_variables, [&](const VarDecl* other) {
               return !unit.map.in_toolchain(*other);
             });
           });
  };
  return llvm::any_of(index.references, may_run_on_host) ||
         llvm::any_of(index.variables, may_be_shared);
}

}  // namespace

ObjectIndex index_objects(const Unit& unit) {
  ObjectIndex index = index_unit(unit);
  llvm::erase_if(index.variables, [&](const ObjectIndex::Variable& variable) {
    return is_named_constant(*variable.decl, unit);
  });
  llvm::erase_if(index.references, [&](const ObjectIndex::Reference& reference) {
    return is_named_constant(*reference.variable, unit);
  });
  return index;
}

ObjectIndex index_all_code(Unit& unit) {
  ObjectIndex index = index_objects(unit);
  DeviceReach reach = find_device_reach(index, unit);
  const bool has_ordinary_code = !reach.is_empty();
  unit.unmarked = std::move(reach.unmarked);
  unit.beyond_host_lambdas = std::move(reach.beyond_host_lambdas);
  if (!unit.unmarked.empty()) index = index_objects(unit);
  unit.on_device_too = std::move(reach.on_device_too);
  if (add_pointer_targets(index, unit)) index = index_objects(unit);
  index.edits_libraries = reach.edits_libraries ||
                          llvm::any_of(index.references, [&](const ObjectIndex::Reference& use) {
                            return is_unmarked_object(*use.variable, unit) &&
                                   unit.map.in_library(use.expression->getExprLoc());
                          });
  index.library = std::move(reach.library);
  index.early_calls = std::move(reach.early_calls);
  index.to_mark = std::move(reach.to_mark);
  index.covers_all_code = has_ordinary_code || needs_all_code(index, unit);
  return index;
}

bool instantiate_on_demand(const ObjectIndex& index, const Unit& unit) {
  for (const ObjectIndex::Reference& reference : index.references) {
    if (depends_on_instances(reference, unit)) return false;
  }
  CallGraph graph(unit, index.code);
  for (const ObjectIndex::Variable& entry : index.variables) {
    const VarDecl& variable = *entry.decl;
    if (unit.map.in_toolchain(variable)) continue;
    // Each instance of a template that declares an object is another object.
    if (variable.isTemplated() || isa<clang::VarTemplateSpecializationDecl>(variable)) return false;
    for (const FunctionEffects& root :
         {effects_of_destroying(variable.getType(), unit),
          variable.hasInit() ? effects_of(*variable.getInit(), unit) : FunctionEffects()}) {
      const std::vector<Reached> code = graph.from(root);
      if (has_open_call(code, unit)) return false;
    }
  }
  return !needs_all_code(index, unit);
}

}  // namespace cuctor

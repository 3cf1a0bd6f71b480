#include "analysis/objects/lazy_instantiation.h"

#include <clang/Sema/Sema.h>

#include "analysis/effects/function_effects.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;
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
bool depends_on_instances(const Census::Reference& reference, const Unit& unit) {
  if (unit.map.in_toolchain(*reference.variable)) return false;
  // As a template's argument, the object is named again in each instance.
  if (reference.must_be_constant) return true;
  // Outside a function, the use may be part of a class template or a variable template.
  if (reference.function == nullptr) return !reference.initializes_device_object;
  // Whether the host runs a function for both sides is known only from all of the host's code.
  return reference.function->isTemplated() || body_side_of(*reference.function, unit) == Side::both;
}

/// Follows every call that `Reach` does, and more, since it does not ask which side runs what.
class Demand {
 public:
  Demand(const Census& census, const Unit& unit) : census_(census), unit_(unit) {}

  /// Returns false at a call whose target may be in any instance.
  bool instantiate_for(const VarDecl& object) {
    if (!add(summarize_destruction(object.getType(), unit_), object)) return false;
    queue(object);
    while (!pending_.empty()) {
      // Sema takes no const declarations, though the analysis holds no others.
      auto* code = const_cast<clang::ValueDecl*>(pending_.pop_back_val());
      auto* function = dyn_cast<FunctionDecl>(code);
      if (!(function != nullptr ? follow(*function) : follow(cast<VarDecl>(*code)))) return false;
    }
    return true;
  }

 private:
  void queue(const clang::ValueDecl& code) {
    if (!code.isTemplated() && seen_.insert(&code).second) pending_.push_back(&code);
  }

  bool follow(FunctionDecl& function) {
    if (function.isUsed(/*CheckUsedAttr=*/false) && function.isImplicitlyInstantiable()) {
      unit_.sema.InstantiateFunctionDefinition(function.getPointOfInstantiation(), &function);
    }
    const FunctionDecl* definition = nullptr;
    return !function.isDefined(definition) || add(summarize(*definition, unit_), *definition);
  }

  bool follow(VarDecl& variable) {
    if (variable.isUsed(/*CheckUsedAttr=*/false) &&
        variable.getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation) {
      unit_.sema.InstantiateVariableDefinition(variable.getPointOfInstantiation(), &variable);
    }
    const clang::Expr* initializer = variable.getAnyInitializer();
    return initializer == nullptr || add(summarize(*initializer, unit_), variable);
  }

  bool add(const Summary& summary, const clang::Decl& code) {
    for (const VarDecl* variable : summary.host_variables) queue(*variable);
    if (summary.reads_host_state && !std::exchange(has_host_globals_, true)) {
      for (const clang::Decl* global : census_.host_code) {
        if (const auto* variable = dyn_cast<VarDecl>(global)) queue(*variable);
      }
    }
    for (const Summary::Call& call : summary.calls) {
      if (call.is_virtual) return false;
      queue(*call.callee);
    }
    return summary.indirect_calls.empty() || unit_.map.in_toolchain(code);
  }

  const Census& census_;
  const Unit& unit_;
  bool has_host_globals_ = false;
  llvm::SmallVector<const clang::ValueDecl*> pending_;
  llvm::DenseSet<const clang::ValueDecl*> seen_;
};

}  // namespace

Census take_census_of_objects(const Unit& unit) {
  Census census = take_census(unit);
  llvm::erase_if(census.variables, [&](const Census::Variable& variable) {
    return is_named_constant(*variable.decl, unit);
  });
  llvm::erase_if(census.references, [&](const Census::Reference& reference) {
    return is_named_constant(*reference.variable, unit);
  });
  return census;
}

bool instantiate_on_demand(const Census& census, const Unit& unit) {
  for (const Census::Reference& reference : census.references) {
    if (depends_on_instances(reference, unit)) return false;
  }
  Demand demand(census, unit);
  for (const Census::Variable& entry : census.variables) {
    const VarDecl& variable = *entry.decl;
    if (unit.map.in_toolchain(variable)) continue;
    // Each instance of a template that declares an object is another object.
    if (variable.isTemplated() || isa<clang::VarTemplateSpecializationDecl>(variable)) return false;
    if (!demand.instantiate_for(variable)) return false;
  }
  return true;
}

}  // namespace cuctor

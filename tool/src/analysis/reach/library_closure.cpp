#include "analysis/reach/library_closure.h"

#include <llvm/ADT/SetVector.h>

#include "analysis/rules/execution_space.h"
#include "analysis/rules/standard_library.h"
#include "analysis/source/names.h"
#include "analysis/source/redeclaration.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

std::optional<Reason> obstacle_in(const FunctionDecl& function, const DeviceSteps* steps,
                                  const Unit& unit) {
  const bool is_users = !unit.map.in_toolchain(function) && function.getBuiltinID() == 0;
  const Place place = is_users ? unit.map.place_of(function.getLocation()) : Place();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (steps == nullptr || steps->needs_host || (method != nullptr && method->isVirtual()) ||
      (!is_users && llvm::any_of(steps->globals, std::mem_fn(&GlobalUse::needs_copy))))
    return {{Reason::needs_host_function, place, display_name(function)}};
  return std::nullopt;
}

bool is_function_object(const clang::VarDecl& variable, const Unit& unit) {
  const clang::CXXRecordDecl* type = variable.getType()->getAsCXXRecordDecl();
  return type != nullptr && type->isEmpty() && variable.isConstexpr() &&
         unit.map.in_toolchain(variable) && variable.getDeclContext()->isFileContext() &&
         !isa<clang::VarTemplateSpecializationDecl>(variable) &&
         !type->lookup(unit.ast.DeclarationNames.getCXXOperatorName(clang::OO_Call)).empty();
}

void add_redeclaration(const FunctionDecl& function, const Unit& unit, LibraryClosure& closure) {
  if (unit.passes.rules == Passes::Rules::clang) {
    closure.declarations.try_emplace(&function);
  } else if (std::optional<Redeclaration> declaration = redeclare(function, unit)) {
    closure.declarations.try_emplace(&function, std::move(*declaration));
  } else if (!closure.obstacle) {
    closure.obstacle = {Reason::cannot_redeclare, {}, display_name(function)};
  }
}

}  // namespace

bool needs_device_caller(const FunctionDecl& caller, const FunctionDecl& callee, const Unit& unit) {
  return unit.passes.rules == Passes::Rules::nvcc && callee.getCanonicalDecl()->isDefaulted() &&
         !callee.isTrivial() &&
         (caller.isConstexpr() ||
          caller.getDeclaredReturnType()->getContainedAutoType() != nullptr) &&
         is_in_cxx_library(caller, unit);
}

LibraryClosure close_over(const FunctionDecl& function, DeviceStepCache& cache, const Unit& unit) {
  LibraryClosure closure;
  llvm::SetVector<const FunctionDecl*> found;
  found.insert(function.getCanonicalDecl());
  for (size_t i = 0; i != found.size(); ++i) {
    const FunctionDecl& each = *found[i];
    // Of several obstacles, this one says the most.
    if (manages_memory(each)) return {{}, {}, {}, Reason{Reason::allocates_or_frees}};
    if (const clang::CXXRecordDecl* container = container_served_by(each)) {
      if (const std::optional<Reason::Kind> kind = obstacle_in_layout(each, *container))
        return {{}, {}, {}, Reason{*kind, {}, display_name(*container)}};
    }
    const Provision provision = provision_of(each, unit);
    if (provision == Provision::defined || provision == Provision::stops) {
      closure.supplied.push_back(&each);
      continue;
    }
    const bool is_users = !unit.map.in_toolchain(each) && each.getBuiltinID() == 0;
    if (is_users) closure.callbacks.push_back(&each);
    if (provision == Provision::native && side_of(each, unit) != Side::inferred) continue;

    const DeviceSteps* steps = cache.of(each);
    if (provision == Provision::by_its_body && !closure.obstacle) {
      closure.obstacle = obstacle_in(each, steps, unit);
      add_redeclaration(each, unit, closure);
    }
    if (steps == nullptr) continue;
    for (const GlobalUse& use : steps->globals) {
      if (provision == Provision::by_its_body && is_function_object(*use.variable, unit))
        closure.declarations.try_emplace(use.variable, redeclare(*use.variable));
    }
    for (const FunctionEffects::Call& call : steps->calls) {
      const FunctionDecl& callee = *call.callee->getCanonicalDecl();
      found.insert(&callee);
      if (needs_device_caller(each, callee, unit)) add_redeclaration(callee, unit, closure);
    }
  }
  return closure;
}

}  // namespace cuctor

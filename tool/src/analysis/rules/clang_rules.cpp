#include "analysis/rules/clang_rules.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"

namespace cuctor {
namespace {

const clang::CXXConstructorDecl* constructor_in(const clang::VarDecl& variable) {
  const auto* construction = dyn_cast_or_null<clang::CXXConstructExpr>(variable.getInit());
  return construction != nullptr ? construction->getConstructor() : nullptr;
}

bool is_left_alone(const clang::VarDecl& variable, const Unit& unit) {
  // Sema takes no const declarations, as it may have to instantiate this one.
  auto* constructor = const_cast<clang::CXXConstructorDecl*>(constructor_in(variable));
  return !variable.hasInit() ||
         (constructor != nullptr &&
          unit.sema.CUDA().isEmptyConstructor(variable.getLocation(), constructor));
}

bool is_destroyed(const clang::VarDecl& variable, const Unit& unit) {
  // Clang asks only of a class, but could not link the destruction of an array.
  const auto* record = variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() &&
         !unit.sema.CUDA().isEmptyDestructor(variable.getLocation(), record->getDestructor());
}

/// `is_usable` is asked about each of the host's variables that the value points to.
bool is_device_constant(const clang::VarDecl& variable, const Unit& unit,
                        llvm::function_ref<bool(const clang::VarDecl&)> is_usable) {
  const clang::Expr& initializer = *variable.getInit();
  if (initializer.isValueDependent() || calls_folded_library_function(&initializer)) return false;
  const clang::APValue* value = constant_value(variable);
  if (value == nullptr)
    return variable.getType()->isScalarType() && initializer.isConstantInitializer(unit.ast, false);
  return all_scalars(*value, [&](const clang::APValue& scalar) {
    const auto* target =
        scalar.isLValue() ? scalar.getLValueBase().dyn_cast<const clang::ValueDecl*>() : nullptr;
    if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(target))
      return side_of(*function, unit) != Side::host;
    const auto* object = dyn_cast_or_null<clang::VarDecl>(target);
    return object == nullptr || is_lasting_object(*object, unit) || is_usable(*object);
  });
}

bool has_right_copy(const clang::VarDecl& variable, const Unit& unit,
                    llvm::DenseSet<const clang::VarDecl*>& seen) {
  const clang::VarDecl* initialized = variable.getInitializingDeclaration();
  if (initialized == nullptr || !initialized->hasInit() || is_writable(variable) ||
      is_instantiated_late(variable, unit))
    return false;
  if (!seen.insert(initialized).second) return true;
  const bool is_copied = variable.isConstexpr() ||
                         (variable.isFileVarDecl() && initialized->hasConstantInitialization() &&
                          !is_destroyed(variable, unit));
  return is_copied && is_device_constant(*initialized, unit, [&](const clang::VarDecl& target) {
           return has_right_copy(target, unit, seen);
         });
}

bool is_unmarked_static(const clang::VarDecl& variable) {
  return variable.isStaticLocal() && llvm::none_of(marks_in(variable), [](const clang::Attr* each) {
           return llvm::is_contained({"constant", "device", "shared"}, mark_of(*each));
         });
}

}  // namespace

std::optional<Reason::Kind> rejection_by_clang(const clang::VarDecl& variable, Memory memory,
                                               const Unit& unit) {
  // Where nvcc would only skip the constructor of a `__shared__` object, this reason has it run.
  if (memory == Memory::shared) {
    if (is_left_alone(variable, unit) && !is_destroyed(variable, unit)) return std::nullopt;
    return Reason::refused_by_compiler;
  }
  if (is_destroyed(variable, unit)) return Reason::has_destructor;
  if (is_left_alone(variable, unit) ||
      is_device_constant(variable, unit, std::mem_fn(&clang::VarDecl::isConstexpr)))
    return std::nullopt;
  const auto* record = variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr && !record->isAggregate() ? Reason::has_constructor
                                                     : Reason::not_a_constant;
}

bool is_copied_by_clang(const clang::VarDecl& variable, Ancestry ancestry, const Unit& unit) {
  llvm::DenseSet<const clang::VarDecl*> seen;
  return unit.passes.rules == Passes::Rules::clang && has_value_by_then(variable, ancestry, unit) &&
         has_right_copy(variable, unit, seen);
}

bool may_escape_clang(const clang::VarDecl& variable, const Unit& unit) {
  return unit.passes.rules == Passes::Rules::clang &&
         (unit.ast.getBaseElementType(variable.getType()).isConstQualified() ||
          variable.getType()->isReferenceType() || isa<clang::DecompositionDecl>(variable) ||
          unit.beyond_host_lambdas.contains(variable.getCanonicalDecl()));
}

bool is_host_lambda(const clang::FunctionDecl& function, const Unit& unit) {
  if (!clang::isLambdaCallOperator(&function) || side_of(function, unit) != Side::inferred)
    return false;
  const auto* outer = dyn_cast_or_null<clang::FunctionDecl>(function.getParentFunctionOrMethod());
  return outer == nullptr || body_side_of(*outer, unit) == Side::host ||
         is_host_lambda(*outer, unit);
}

bool is_constructed_without_lock(const clang::VarDecl& variable, const Unit& unit) {
  return is_unmarked_static(variable) && rejection_by_clang(variable, Memory::device, unit);
}

bool misses_constant(const clang::Expr& name, const clang::FunctionDecl* user, const Unit& unit) {
  const auto* reference = dyn_cast<clang::DeclRefExpr>(&name);
  if (unit.passes.host_has_constants || reference == nullptr ||
      reference->isNonOdrUse() != clang::NOUR_None)
    return false;
  return user == nullptr ||
         !llvm::is_contained({Side::device, Side::kernel}, body_side_of(*user, unit));
}

bool is_missed_by_other_files(const clang::VarDecl& variable, const Unit& unit) {
  return !unit.passes.host_has_constants && unit.passes.is_relocatable && !is_writable(variable) &&
         !variable.isConstexpr() &&
         unit.ast.GetGVALinkageForVariable(&variable) == clang::GVA_StrongExternal;
}

bool has_overloads_by_side(const Unit& unit) {
  return unit.passes.overloads_by_side &&
         llvm::any_of(unit.errors.all(), [](const ClangErrors::Error& error) {
           const llvm::StringRef text = error.diagnostic.text;
           return text.starts_with("redefinition of") || text.ends_with("cannot be redeclared") ||
                  text.contains("cannot be overloaded") || text.contains("follows non-");
         });
}

}  // namespace cuctor

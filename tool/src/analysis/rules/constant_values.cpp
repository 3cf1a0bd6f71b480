#include "analysis/rules/constant_values.h"

namespace cuctor {
namespace {

using clang::APValue;
using clang::VarDecl;

bool depends_on_caller(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement))
    return lambda->capture_size() != 0;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(statement)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    return variable != nullptr && variable->hasLocalStorage() &&
           name->isNonOdrUse() == clang::NOUR_None;
  }
  return isa<clang::CXXThisExpr>(statement) ||
         llvm::any_of(statement->children(), depends_on_caller);
}

bool is_fixed_throughout(const VarDecl& variable, llvm::DenseSet<const VarDecl*>& seen) {
  if (!seen.insert(variable.getCanonicalDecl()).second) return true;
  const clang::QualType element = variable.getASTContext().getBaseElementType(variable.getType());
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!element.isConstQualified() || element.isVolatileQualified() ||
      (record != nullptr && record->hasDefinition() && record->hasMutableFields())) {
    return false;
  }
  const APValue* value = constant_value(variable);
  if (value == nullptr) {
    // Its function initializes it, by code that is judged with the function's own. What it points
    // to could be changed by one call and seen by the next.
    const bool owns_nothing = record != nullptr
                                  ? record->hasDefinition() && record->hasTrivialDestructor()
                                  : !element->isPointerType();
    return variable.isStaticLocal() && owns_nothing && !depends_on_caller(variable.getInit());
  }
  const auto leads_to_fixed = [&](const APValue& scalar) {
    if (!scalar.isLValue()) return true;
    const APValue::LValueBase base = scalar.getLValueBase();
    if (const auto* target = dyn_cast_or_null<VarDecl>(base.dyn_cast<const clang::ValueDecl*>())) {
      return is_fixed_throughout(*target, seen);
    }
    const auto* temporary =
        dyn_cast_or_null<clang::MaterializeTemporaryExpr>(base.dyn_cast<const clang::Expr*>());
    return temporary == nullptr || temporary->getType().isConstant(variable.getASTContext());
  };
  // Compilers fold arithmetic on constants even where C++ does not require it.
  return (variable.isStaticLocal() || element->isArithmeticType() ||
          variable.getInitializingDeclaration()->hasConstantInitialization()) &&
         all_scalars(*value, leads_to_fixed);
}

/// Clang folds a few library calls in host code that no CUDA compiler folds in device code, such as
/// `fabsf` and `std::fmax`.
bool is_folded_only_by_clang(const clang::FunctionDecl& function) {
  if (function.getIdentifier() == nullptr || function.isImplicit()) return false;
  if (function.isExternC() && function.getReturnType()->isFloatingType()) return true;
  const llvm::StringRef name = function.getName();
  return (function.isExternC() || function.isInStdNamespace()) &&
         (name.starts_with("isless") || name.starts_with("isgreater") ||
          llvm::is_contained(
              {"fmax", "fmin", "fpclassify", "isunordered", "memcmp", "strcmp", "strncmp"}, name));
}

}  // namespace

bool calls_folded_library_function(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  if (const auto* call = dyn_cast<clang::CallExpr>(statement)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee != nullptr && is_folded_only_by_clang(*callee)) return true;
  }
  return !isa<clang::UnaryExprOrTypeTraitExpr>(statement) &&
         llvm::any_of(statement->children(), calls_folded_library_function);
}

const APValue* constant_value(const VarDecl& variable) {
  const VarDecl* initialized = nullptr;
  const clang::Expr* initializer = variable.getAnyInitializer(initialized);
  return initializer == nullptr || initializer->isValueDependent() ? nullptr
                                                                   : initialized->evaluateValue();
}

bool all_scalars(const APValue& value, llvm::function_ref<bool(const APValue&)> passes) {
  const auto all = [&](unsigned count, auto part) {
    return llvm::all_of(llvm::seq(count), [&](unsigned i) { return all_scalars(part(i), passes); });
  };
  switch (value.getKind()) {
    case APValue::Union:
      return value.getUnionField() == nullptr || all_scalars(value.getUnionValue(), passes);
    case APValue::Array:
      return all(value.getArrayInitializedElts(),
                 [&](unsigned i) -> auto& { return value.getArrayInitializedElt(i); }) &&
             (!value.hasArrayFiller() || all_scalars(value.getArrayFiller(), passes));
    case APValue::Struct:
      return all(value.getStructNumBases(),
                 [&](unsigned i) -> auto& { return value.getStructBase(i); }) &&
             all(value.getStructNumFields(),
                 [&](unsigned i) -> auto& { return value.getStructField(i); });
    default:
      return passes(value);
  }
}

bool is_fixed(const VarDecl& variable) {
  llvm::DenseSet<const VarDecl*> seen;
  return is_fixed_throughout(variable, seen);
}

}  // namespace cuctor

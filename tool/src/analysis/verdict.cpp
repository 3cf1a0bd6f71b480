#include "analysis/verdict.h"

#include <clang/Sema/Sema.h>

#include "analysis/names.h"
#include "analysis/spaces.h"

namespace cuctor {
namespace {

using clang::APValue;
using clang::CXXConstructExpr;
using clang::CXXRecordDecl;
using clang::Expr;
using clang::QualType;
using clang::VarDecl;

CXXRecordDecl* class_of(QualType type) {
  CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr ? record->getDefinition() : nullptr;
}

bool has_empty_body(const clang::FunctionDecl& function) {
  const auto* body = dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
  if (body == nullptr) return function.isDefaulted();
  return body->body_empty() || (body->size() == 1 && isa<clang::ReturnStmt>(body->body_front()));
}

/// The constructor call that an initializer comes down to, if it is nothing more.
const CXXConstructExpr* sole_construction(const Expr* initializer) {
  initializer = initializer->IgnoreImplicit()->IgnoreParens();
  if (const auto* list = dyn_cast<clang::InitListExpr>(initializer)) {
    return list->getNumInits() == 0 && list->hasArrayFiller()
               ? sole_construction(list->getArrayFiller())
               : nullptr;
  }
  if (const auto* conversion = dyn_cast<clang::CXXFunctionalCastExpr>(initializer)) {
    return sole_construction(conversion->getSubExpr());
  }
  const auto* construction = dyn_cast<CXXConstructExpr>(initializer);
  return construction != nullptr && construction->isElidable()
             ? sole_construction(construction->getArg(0))
             : construction;
}

bool is_empty_construction(const CXXConstructExpr* construction, const Unit& unit) {
  if (construction == nullptr || construction->getNumArgs() != 0) return false;
  const clang::FunctionDecl* definition = construction->getConstructor();
  if (definition->isTrivial()) return true;
  if (!definition->isDefined(definition) || !has_empty_body(*definition)) return false;
  const auto& constructor = cast<clang::CXXConstructorDecl>(*definition);
  if (constructor.getParent()->isDynamicClass()) return false;
  return llvm::all_of(constructor.inits(), [&](const clang::CXXCtorInitializer* initializer) {
    const CXXConstructExpr* inner = sole_construction(initializer->getInit());
    if (initializer->isInClassMemberInitializer() || !is_empty_construction(inner, unit) ||
        inner->requiresZeroInitialization()) {
      return false;
    }
    // nvcc compiles the outermost constructor for the device, and then checks what it calls.
    return !initializer->isAnyMemberInitializer() || inner->getConstructor()->isTrivial() ||
           side_of(*inner->getConstructor(), unit) != Side::host;
  });
}

/// Whether nvcc can write a value that Clang has computed into a static initializer.
class StaticValue {
 public:
  StaticValue(const VarDecl& variable, const Unit& unit) : variable_(variable), unit_(unit) {}

  bool is_complete(const APValue& value) const {
    const auto all = [&](unsigned count, auto part) {
      return llvm::all_of(llvm::seq(count), [&](unsigned i) { return is_complete(part(i)); });
    };
    switch (value.getKind()) {
      case APValue::Indeterminate:
        return false;
      case APValue::LValue:
        return is_device_address(value.getLValueBase());
      case APValue::Union:
        return value.getUnionField() == nullptr || is_complete(value.getUnionValue());
      case APValue::Array:
        return all(value.getArrayInitializedElts(),
                   [&](unsigned i) -> auto& { return value.getArrayInitializedElt(i); }) &&
               (!value.hasArrayFiller() || is_complete(value.getArrayFiller()));
      case APValue::Struct:
        return all(value.getStructNumBases(),
                   [&](unsigned i) -> auto& { return value.getStructBase(i); }) &&
               all(value.getStructNumFields(),
                   [&](unsigned i) -> auto& { return value.getStructField(i); });
      default:
        return true;
    }
  }

 private:
  bool is_device_address(APValue::LValueBase base) const {
    const auto* target = base.dyn_cast<const clang::ValueDecl*>();
    if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(target)) {
      return side_of(*function, unit_) != Side::host;
    }
    const auto* object = dyn_cast_or_null<VarDecl>(target);
    if (object == nullptr) return true;
    const std::optional<Memory> memory = memory_of(*object, unit_);
    return (memory == Memory::constant || memory == Memory::device) &&
           object->getCanonicalDecl() != variable_.getCanonicalDecl();
  }

  const VarDecl& variable_;
  const Unit& unit_;
};

/// Clang folds a few floating-point library calls, such as `fabsf`. nvcc folds none.
bool calls_math_library(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  if (const auto* call = dyn_cast<clang::CallExpr>(statement)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee != nullptr && callee->isExternC() && !callee->isImplicit() &&
        call->getType()->isFloatingType()) {
      return true;
    }
  }
  return !isa<clang::UnaryExprOrTypeTraitExpr>(statement) &&
         llvm::any_of(statement->children(), calls_math_library);
}

/// Whether a constructor that is not `constexpr` runs on the object or a part of it. In C++20 Clang
/// would evaluate a defaulted one that leaves members alone, as static storage starts at zero.
bool leaves_members_alone(const CXXConstructExpr* construction) {
  if (construction == nullptr) return false;
  const clang::FunctionDecl* definition = construction->getConstructor();
  const CXXRecordDecl& record = *construction->getConstructor()->getParent();
  if (definition->isTrivial() || record.isUnion() || !definition->isDefined(definition))
    return false;
  const auto inits = cast<clang::CXXConstructorDecl>(definition)->inits();
  return !cast<clang::CXXConstructorDecl>(definition)->isDelegatingConstructor() &&
         has_empty_body(*definition) &&
         llvm::any_of(record.fields(), [&](const clang::FieldDecl* field) {
           return field->getIdentifier() != nullptr &&
                  llvm::none_of(inits, [&](const clang::CXXCtorInitializer* initializer) {
                    return initializer->getAnyMember() == field;
                  });
         });
}

bool is_static_initializer(const VarDecl& variable, const Unit& unit) {
  const Expr* initializer = variable.getInit();
  if (initializer->isValueDependent() || calls_math_library(initializer)) return false;
  const CXXConstructExpr* construction = sole_construction(initializer);
  if (leaves_members_alone(construction)) return false;
  if (construction != nullptr && construction->getConstructor()->getParent()->hasVolatileMember()) {
    return false;
  }
  const APValue* value = variable.evaluateValue();
  if (value == nullptr)
    return variable.hasConstantInitialization() ||
           (!variable.getType()->isRecordType() && !variable.getType()->isArrayType() &&
            initializer->isConstantInitializer(unit.ast, false));
  return StaticValue(variable, unit).is_complete(*value);
}

/// nvcc gives a variable that is not const a host twin with no initializer.
bool has_constructible_twin(const VarDecl& variable, Memory memory, const Unit& unit) {
  CXXRecordDecl* record = class_of(variable.getType());
  if (record == nullptr || memory == Memory::managed || variable.isLocalVarDecl() ||
      unit.ast.getBaseElementType(variable.getType()).isConstQualified()) {
    return true;
  }
  const clang::CXXConstructorDecl* constructor = unit.sema.LookupDefaultConstructor(record);
  return constructor != nullptr && !constructor->isDeleted() &&
         constructor->getAccess() == clang::AS_public;
}

}  // namespace

bool has_empty_destructor(QualType type, const Unit& unit) {
  CXXRecordDecl* record = class_of(type);
  if (record == nullptr || record->isInvalidDecl() || record->hasTrivialDestructor()) return true;
  const clang::CXXDestructorDecl* destructor = unit.sema.LookupDestructor(record);
  if (destructor == nullptr || !has_empty_body(*destructor)) return false;
  const auto is_empty = [&](const auto& part) {
    if constexpr (std::is_pointer_v<std::decay_t<decltype(part)>>) {
      return record->isUnion() || has_empty_destructor(part->getType(), unit);
    } else {
      return has_empty_destructor(part.getType(), unit);
    }
  };
  return llvm::all_of(record->bases(), is_empty) && llvm::all_of(record->fields(), is_empty);
}

std::optional<std::string> rejection_of(const VarDecl& variable, Memory memory, const Unit& unit) {
  const QualType type = variable.getType();
  const CXXRecordDecl* record = class_of(type);
  const auto because = [&](const char* fact) {
    return quote(display_name(unit.ast.getBaseElementType(type), unit.ast)) + " " + fact;
  };
  const Expr* initializer = variable.getInit();
  const CXXConstructExpr* construction =
      initializer != nullptr ? sole_construction(initializer) : nullptr;

  if (record != nullptr && !record->hasTrivialDestructor()) {
    const bool is_dynamic =
        record->getDestructor() != nullptr && record->getDestructor()->isVirtual();
    if (construction == nullptr || is_dynamic || !has_empty_destructor(type, unit)) {
      return because("has a destructor");
    }
  }
  if (initializer != nullptr && !is_empty_construction(construction, unit) &&
      (memory == Memory::shared || !is_static_initializer(variable, unit))) {
    if (construction != nullptr && !construction->getConstructor()->isTrivial()) {
      return because("has a constructor");
    }
    const clang::Expr* written = initializer->IgnoreImplicit();
    const bool lists_constructors =
        isa<clang::InitListExpr>(written) && record != nullptr && !record->isAggregate();
    return lists_constructors ? because("has a constructor") : "its initializer is not a constant";
  }
  if (!has_constructible_twin(variable, memory, unit)) return because("has no default constructor");
  return std::nullopt;
}

}  // namespace cuctor

#include "analysis/rules/accepted_objects.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Sema/Sema.h>

#include "analysis/rules/clang_rules.h"
#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/large_arrays.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::APValue;
using clang::CXXConstructExpr;
using clang::CXXRecordDecl;
using clang::Expr;
using clang::QualType;
using clang::VarDecl;

/// What a search for a counterexample has been through. A class may hold another in many places.
using Seen = llvm::SmallPtrSet<const clang::Decl*, 8>;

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
  if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(initializer)) {
    return sole_construction(member->getExpr());
  }
  if (const auto* conversion = dyn_cast<clang::CXXFunctionalCastExpr>(initializer)) {
    return sole_construction(conversion->getSubExpr());
  }
  const auto* construction = dyn_cast<CXXConstructExpr>(initializer);
  return construction != nullptr && construction->isElidable()
             ? sole_construction(construction->getArg(0))
             : construction;
}

bool is_empty_construction(const CXXConstructExpr* construction, const Unit& unit, Seen& seen) {
  if (construction == nullptr || construction->getNumArgs() != 0) return false;
  const clang::FunctionDecl* definition = construction->getConstructor();
  if (definition->isTrivial() || !seen.insert(definition).second) return true;
  if (!definition->isDefined(definition) || definition->isInvalidDecl() ||
      !has_empty_body(*definition))
    return false;
  const auto& constructor = cast<clang::CXXConstructorDecl>(*definition);
  if (constructor.getParent()->isDynamicClass()) return false;
  return llvm::all_of(constructor.inits(), [&](const clang::CXXCtorInitializer* initializer) {
    const CXXConstructExpr* inner = sole_construction(initializer->getInit());
    if (initializer->isInClassMemberInitializer() || !is_empty_construction(inner, unit, seen) ||
        inner->requiresZeroInitialization()) {
      return false;
    }
    // nvcc compiles the outermost constructor for the device, and then checks what it calls.
    return !initializer->isAnyMemberInitializer() || inner->getConstructor()->isTrivial() ||
           side_of(*inner->getConstructor(), unit) != Side::host;
  });
}

bool is_empty_construction(const CXXConstructExpr* construction, const Unit& unit) {
  Seen seen;
  return is_empty_construction(construction, unit, seen);
}

/// For an empty destructor. As with constructors, only the outermost may be the host's.
bool is_destructor_callable(const CXXRecordDecl& record, const Unit& unit, Seen& seen) {
  const bool is_outermost = seen.empty();
  if (record.hasTrivialDestructor() || !seen.insert(&record).second) return true;
  const clang::CXXDestructorDecl* destructor = record.getDestructor();
  if (record.isDynamicClass() || destructor == nullptr ||
      (!is_outermost && side_of(*destructor, unit) == Side::host)) {
    return false;
  }
  return llvm::all_of(record.fields(), [&](const clang::FieldDecl* field) {
    const CXXRecordDecl* member = class_of(field->getType());
    return member == nullptr ||
           (!member->isDynamicClass() && is_destructor_callable(*member, unit, seen));
  });
}

/// Whether nvcc can write a scalar that Clang has computed into the static initializer of `owner`.
bool is_static_scalar(const APValue& value, const VarDecl& owner, const Unit& unit) {
  if (!value.isLValue()) return !value.isIndeterminate();
  const auto* target = value.getLValueBase().dyn_cast<const clang::ValueDecl*>();
  if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(target)) {
    return side_of(*function, unit) != Side::host;
  }
  const auto* object = dyn_cast_or_null<VarDecl>(target);
  if (object == nullptr) return true;
  const std::optional<Memory> memory = memory_of(*object, unit);
  return (memory == Memory::constant || memory == Memory::device) &&
         object->getCanonicalDecl() != owner.getCanonicalDecl();
}

/// In C++20 Clang takes a constructor that leaves members alone for `constexpr`. nvcc does not.
bool initializes_all_members(const clang::CXXConstructorDecl& constructor, Seen& seen) {
  if (!seen.insert(&constructor).second) return true;
  const CXXRecordDecl& record = *constructor.getParent();
  if (constructor.getMostRecentDecl()->isInvalidDecl()) return false;
  if (constructor.isTrivial()) return !constructor.isDefaultConstructor() || record.isEmpty();
  const clang::FunctionDecl* definition = nullptr;
  if (!constructor.hasBody(definition) && constructor.isDefaulted()) {
    // Nothing has used it, so Clang has not written out its initializers.
    return record.isUnion() || llvm::all_of(record.fields(), [](const clang::FieldDecl* field) {
             const CXXRecordDecl* member = class_of(field->getType());
             return field->hasInClassInitializer() || field->isUnnamedBitField() ||
                    (member != nullptr &&
                     (member->isEmpty() || member->hasNonTrivialDefaultConstructor()));
           });
  }
  if (definition == nullptr || !has_empty_body(*definition)) return constructor.isConstexpr();
  const auto inits = cast<clang::CXXConstructorDecl>(definition)->inits();
  const auto is_initialized = [&](const clang::FieldDecl* field) {
    return field->getIdentifier() == nullptr ||
           llvm::any_of(inits, [&](const clang::CXXCtorInitializer* init) {
             return init->getAnyMember() == field || init->isDelegatingInitializer();
           });
  };
  return (record.isUnion() || llvm::all_of(record.fields(), is_initialized)) &&
         llvm::all_of(inits, [&](const clang::CXXCtorInitializer* init) {
           const CXXConstructExpr* inner = sole_construction(init->getInit());
           return inner == nullptr ||
                  (inner->requiresZeroInitialization() && inner->getConstructor()->isTrivial()) ||
                  initializes_all_members(*inner->getConstructor(), seen);
         });
}

bool initializes_all_members(const clang::CXXConstructorDecl& constructor) {
  Seen seen;
  return initializes_all_members(constructor, seen);
}

/// Whether nvcc calls a constructor somewhere in an initializer where Clang sees none, or one that
/// it can evaluate. Inside braces, nvcc does so even for the `T()` of a plain struct.
bool calls_plain_constructor(const clang::Stmt* statement, bool is_listed, const Unit& unit) {
  if (statement == nullptr || isa<clang::UnaryExprOrTypeTraitExpr, clang::LambdaExpr>(statement))
    return false;
  if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
    const clang::CXXConstructorDecl& constructor = *construction->getConstructor();
    if ((is_listed || !constructor.isTrivial()) && !initializes_all_members(constructor))
      return true;
  }
  const auto* list = dyn_cast<clang::InitListExpr>(statement);
  if (list != nullptr && list->hasArrayFiller()) {
    CXXRecordDecl* record = class_of(list->getType());
    const auto* filler = record != nullptr ? unit.sema.LookupDefaultConstructor(record) : nullptr;
    const bool is_plain = filler != nullptr && !filler->isTrivial() && !filler->isDeleted() &&
                          (!filler->isConstexpr() || !initializes_all_members(*filler));
    if (is_plain) return true;
  }
  return llvm::any_of(statement->children(), [&](const clang::Stmt* child) {
    // What the braces leave out has no text of its own.
    const bool is_written =
        list != nullptr && child != nullptr && child->getBeginLoc() != child->getEndLoc();
    return calls_plain_constructor(child, list != nullptr ? is_written : is_listed, unit);
  });
}

/// Whether Clang would run out of steps, which says nothing of nvcc.
bool is_beyond_clang(const VarDecl& variable, const Unit& unit) {
  if (variable.evaluateValue() != nullptr || is_large(variable.getType(), unit.ast)) return false;
  llvm::SmallVector<clang::PartialDiagnosticAt> notes;
  APValue value;
  variable.getInit()->EvaluateAsInitializer(value, unit.ast, &variable, notes,
                                            /*IsConstantInitializer=*/true);
  return llvm::any_of(notes, [](const clang::PartialDiagnosticAt& note) {
    namespace diag = clang::diag;
    return llvm::is_contained(
        {diag::note_constexpr_step_limit_exceeded, diag::note_constexpr_depth_limit_exceeded,
         diag::note_constexpr_new_exceeds_limits},
        note.second.getDiagID());
  });
}

/// Absent if only nvcc can tell.
std::optional<bool> is_static_initializer(const VarDecl& variable, const Unit& unit) {
  const Expr* initializer = variable.getInit();
  const CXXRecordDecl* record = class_of(variable.getType());
  const bool sets_volatile =
      record != nullptr && record->hasVolatileMember() && sole_construction(initializer) != nullptr;
  if (initializer->isValueDependent() || sets_volatile ||
      calls_folded_library_function(initializer) ||
      calls_plain_constructor(initializer, false, unit)) {
    return false;
  }
  if (is_beyond_clang(variable, unit)) return std::nullopt;
  if (const APValue* value = variable.evaluateValue()) {
    return all_scalars(
        *value, [&](const APValue& scalar) { return is_static_scalar(scalar, variable, unit); });
  }
  // An address that is cast to an integer, for one, has no value but is known to the linker.
  return variable.getType()->isScalarType() && initializer->isConstantInitializer(unit.ast, false);
}

bool default_constructs_rows(const Expr& initializer, const Unit& unit) {
  const auto* list = dyn_cast<clang::InitListExpr>(initializer.IgnoreImplicit());
  if (list != nullptr && list->getNumInits() != 0) {
    return llvm::any_of(list->inits(), [&](const Expr* part) {
      return part != nullptr && default_constructs_rows(*part, unit);
    });
  }
  const auto* rows = unit.ast.getAsConstantArrayType(initializer.getType());
  const CXXRecordDecl* record = class_of(initializer.getType());
  return rows != nullptr && rows->getElementType()->isArrayType() && record != nullptr &&
         record->hasNonTrivialDefaultConstructor();
}

/// Whether nvcc lets a destructor pass, for an object with that initializer.
bool tolerates_destructor(const CXXRecordDecl& record, const Expr* initializer, const Unit& unit) {
  const auto* list =
      dyn_cast_or_null<clang::InitListExpr>(initializer ? initializer->IgnoreImplicit() : nullptr);
  const CXXConstructExpr* construction =
      initializer != nullptr ? sole_construction(initializer) : nullptr;
  const bool is_bare_array = list != nullptr && list->getNumInits() == 0 &&
                             list->hasArrayFiller() && construction == nullptr;
  const bool is_constructed =
      construction != nullptr &&
      !(construction->getConstructor()->isTrivial() && construction->requiresZeroInitialization());
  Seen seen;
  return (is_bare_array || is_constructed) && is_destructor_callable(record, unit, seen);
}

/// nvcc gives a variable that is not const a counterpart on the host, with no initializer.
bool has_constructible_counterpart(const VarDecl& variable, Memory memory, const Unit& unit) {
  CXXRecordDecl* record = class_of(variable.getType());
  if (record == nullptr || memory == Memory::managed || variable.isLocalVarDecl() ||
      unit.ast.getBaseElementType(variable.getType()).isConstQualified()) {
    return true;
  }
  const clang::CXXConstructorDecl* constructor = unit.sema.LookupDefaultConstructor(record);
  return constructor != nullptr && !constructor->isDeleted() &&
         constructor->getAccess() == clang::AS_public;
}

bool has_empty_destructor(QualType type, const Unit& unit, Seen& seen) {
  CXXRecordDecl* record = class_of(type);
  if (record == nullptr || record->isInvalidDecl() || record->hasTrivialDestructor() ||
      !seen.insert(record).second)
    return true;
  const clang::CXXDestructorDecl* destructor = unit.sema.LookupDestructor(record);
  if (destructor == nullptr || !has_empty_body(*destructor)) return false;
  const auto is_empty = [&](const auto& part) {
    if constexpr (std::is_pointer_v<std::decay_t<decltype(part)>>) {
      return record->isUnion() || has_empty_destructor(part->getType(), unit, seen);
    } else {
      return has_empty_destructor(part.getType(), unit, seen);
    }
  };
  return llvm::all_of(record->bases(), is_empty) && llvm::all_of(record->fields(), is_empty);
}

}  // namespace

bool has_empty_destructor(QualType type, const Unit& unit) {
  Seen seen;
  return has_empty_destructor(type, unit, seen);
}

bool is_miscompiled(const VarDecl& variable, const Unit& unit) {
  if (unit.passes.rules == Passes::Rules::clang) return is_constructed_without_lock(variable, unit);
  return variable.hasInit() && default_constructs_rows(*variable.getInit(), unit) &&
         !is_empty_construction(sole_construction(variable.getInit()), unit);
}

std::optional<Reason> rejection_of(const VarDecl& variable, Memory memory, const Unit& unit) {
  const QualType type = variable.getType();
  const CXXRecordDecl* record = class_of(type);
  const auto because = [&](Reason::Kind kind) {
    return unit.map.reason_at(variable.getLocation(), kind,
                              display_name(unit.ast.getBaseElementType(type), unit.ast));
  };
  if (unit.passes.rules == Passes::Rules::clang) {
    const std::optional<Reason::Kind> kind = rejection_by_clang(variable, memory, unit);
    return kind ? std::optional(because(*kind)) : std::nullopt;
  }
  const Expr* initializer = variable.getInit();
  const CXXConstructExpr* construction =
      initializer != nullptr ? sole_construction(initializer) : nullptr;

  if (record != nullptr && !record->hasTrivialDestructor() &&
      !(has_empty_destructor(type, unit) && tolerates_destructor(*record, initializer, unit))) {
    return because(Reason::has_destructor);
  }
  std::optional<bool> is_static =
      initializer == nullptr || is_empty_construction(construction, unit);
  if (!*is_static && memory != Memory::shared) is_static = is_static_initializer(variable, unit);
  if (!is_static) return because(Reason::too_long_to_judge);
  if (!*is_static) {
    if (construction != nullptr && !construction->getConstructor()->isTrivial()) {
      return because(Reason::has_constructor);
    }
    const clang::Expr* written = initializer->IgnoreImplicit();
    const bool lists_constructors =
        isa<clang::InitListExpr>(written) && record != nullptr && !record->isAggregate();
    return because(lists_constructors ? Reason::has_constructor : Reason::not_a_constant);
  }
  if (!has_constructible_counterpart(variable, memory, unit))
    return because(Reason::no_default_constructor);
  return std::nullopt;
}

}  // namespace cuctor

#include "analysis/rules/execution_space.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/Builtins.h>
#include <clang/Sema/Sema.h>

#include "analysis/rules/launched_lambdas.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

/// nvcc redeclares <cmath>'s overloads in `std` for the device, in ways that Clang rejects. Nearly
/// all have a namesake in the global namespace. Of the templates for other types, it has only
/// `pow`.
bool is_device_math(const FunctionDecl& function, const Unit& unit) {
  if (!function.isInStdNamespace() || function.getIdentifier() == nullptr) return false;
  const auto is_arithmetic = [](const clang::ParmVarDecl* parameter) {
    return parameter->getType().getNonReferenceType()->isScalarType();
  };
  const llvm::StringRef name = function.getName();
  if ((function.isTemplateInstantiation() && name != "pow") ||
      !llvm::all_of(function.parameters(), is_arithmetic)) {
    return false;
  }
  if (llvm::is_contained({"isfinite", "isinf", "isnan", "signbit"}, name)) return true;
  return llvm::any_of(unit.ast.getTranslationUnitDecl()->lookup(function.getDeclName()),
                      [&](const clang::NamedDecl* namesake) {
                        // The C library's headers declare it again.
                        return has_mark(*namesake, "device") &&
                               llvm::any_of(namesake->redecls(), [&](const clang::Decl* each) {
                                 return unit.map.in_toolchain(*each);
                               });
                      });
}

bool is_on_both_sides_by_decree(const FunctionDecl& function, const Unit& unit) {
  if (function.isReplaceableGlobalAllocationFunction() ||
      function.isReservedGlobalPlacementOperator() ||
      unit.on_device_too.contains(function.getCanonicalDecl())) {
    return true;
  }
  if (const unsigned builtin = function.getBuiltinID()) {
    // Clang counts std::move and std::forward among its built-ins, and nvcc exempts them too.
    if (!unit.ast.BuiltinInfo.isPredefinedLibFunction(builtin) ||
        unit.ast.BuiltinInfo.isInStdNamespace(builtin)) {
      return true;
    }
  }
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&function)) {
    const clang::CXXRecordDecl& owner = *method->getParent();
    return owner.isInStdNamespace() && owner.getName() == "initializer_list";
  }
  return is_device_math(function, unit);
}

/// For nvcc, an instance of a `constexpr` template is not `constexpr` if its types rule that out,
/// or if it is a constructor and those of its parts are not.
bool stays_constexpr(const FunctionDecl& function, const Unit& unit) {
  if (!function.isConstexpr()) return false;
  const FunctionDecl* definition = function.getDefinition();
  if (definition == nullptr || unit.passes.rules != Passes::Rules::nvcc) return true;
  if (definition->isTemplateInstantiation() && !definition->isTemplated() &&
      !definition->isDefaulted() && definition->getBody() != nullptr &&
      !unit.sema.CheckConstexprFunctionDefinition(definition,
                                                  clang::Sema::CheckConstexprKind::CheckValid))
    return false;
  // Clang takes a union for literal if one member is, as in `std::optional`.
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(definition)) {
    return !destructor->isTemplateInstantiation() ||
           (destructor->getParent()->isLiteral() && !unit.map.in_toolchain(*destructor));
  }
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition);
  return constructor == nullptr || llvm::all_of(constructor->inits(), [&](const auto* part) {
           const clang::Expr* value = part->getInit()->IgnoreImplicit();
           if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(value))
             return stays_constexpr(*inherited->getConstructor(), unit);
           const auto* made = dyn_cast<clang::CXXConstructExpr>(value);
           return made == nullptr || made->getConstructor()->isTrivial() ||
                  part->isDelegatingInitializer() || stays_constexpr(*made->getConstructor(), unit);
         });
}

/// A `__host__` and a `__device__` overload read as one function, unless the file defines both.
/// Only the device is then sure to give what a kernel would get.
bool is_pair_of_overloads(const FunctionDecl& function, const Unit& unit) {
  const auto has_one_side = [&](const FunctionDecl* declaration) {
    return llvm::count_if(declaration->attrs(),
                          [](const clang::Attr* each) {
                            return !each->isInherited() &&
                                   llvm::is_contained({"host", "device"}, mark_of(*each));
                          }) == 1 &&
           !unit.map.in_toolchain(*declaration);
  };
  return unit.passes.overloads_by_side && llvm::any_of(function.redecls(), has_one_side);
}

bool is_in_main_source(const FunctionDecl& declaration, const Unit& unit) {
  return unit.map.source_of(declaration.getLocation()) == main_source;
}

/// For a lambda with no mark, in the host function `outer` or in none.
Side side_of_host_lambda(const FunctionDecl& lambda, const FunctionDecl* outer, const Unit& unit) {
  const bool may_leave =
      unit.passes.relaxed_lambdas &&
      (outer == nullptr || may_launch(*outer, *cast<clang::CXXRecordDecl>(lambda.getParent())));
  return may_leave ? Side::both : Side::host;
}

}  // namespace

llvm::StringRef mark_of(const clang::Attr& attribute) {
  if (isa<clang::CUDAConstantAttr>(attribute) && !attribute.isImplicit()) return "constant";
  if (isa<clang::CUDADeviceAttr>(attribute) && !attribute.isImplicit()) return "device";
  if (isa<clang::CUDAHostAttr>(attribute) && !attribute.isImplicit()) return "host";
  const auto* annotation = dyn_cast<clang::AnnotateAttr>(&attribute);
  llvm::StringRef text = annotation != nullptr ? annotation->getAnnotation() : "";
  return text.consume_front("cuctor.") ? text : "";
}

llvm::SmallVector<const clang::Attr*> marks_in(const clang::Decl& decl) {
  llvm::SmallVector<const clang::Attr*> marks;
  const auto is_mark = [](const clang::Attr* attribute) { return !mark_of(*attribute).empty(); };
  llvm::copy_if(decl.attrs(), std::back_inserter(marks), is_mark);
  if (!isa<clang::VarDecl, clang::FieldDecl>(decl)) return marks;
  // In `struct S {} __device__ s`, Clang gives the class what nvcc gives the variable.
  const clang::Type* type =
      cast<clang::ValueDecl>(decl).getType().getNonReferenceType().getTypePtr();
  while (type->isPointerType() || type->isArrayType()) type = type->getPointeeOrArrayElementType();
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return marks;
  const clang::SourceManager& manager = decl.getASTContext().getSourceManager();
  llvm::copy_if(tag->attrs(), std::back_inserter(marks), [&](const clang::Attr* attribute) {
    return is_mark(attribute) && decl.getLocation().isValid() && decl.getBeginLoc().isValid() &&
           manager.isPointWithin(attribute->getLocation(), decl.getBeginLoc(), decl.getLocation());
  });
  return marks;
}

bool has_mark(const clang::Decl& decl, llvm::StringRef mark) {
  return llvm::any_of(decl.redecls(), [&](const clang::Decl* redeclaration) {
    return llvm::any_of(marks_in(*redeclaration),
                        [&](const clang::Attr* attribute) { return mark_of(*attribute) == mark; });
  });
}

bool has_unread_mark(const clang::VarDecl& variable, const Unit& unit) {
  namespace tok = clang::tok;
  const Tokens& tokens = unit.tokens;
  const auto names_space = [&](Tokens::Index index) {
    const std::string word = tokens.spelling(index);
    llvm::StringRef name = llvm::StringRef(word).trim('"');
    name.consume_front("cuctor.");
    return llvm::is_contained({"constant", "device", "shared"}, name) ||
           (name == "managed" && unit.passes.has_managed_memory);
  };
  for (const clang::VarDecl* declaration : variable.redecls()) {
    const std::optional<Tokens::Index> name = unit.tokens.find(declaration->getLocation());
    if (!name) continue;
    for (Tokens::Index i = tokens.start_of_declaration(*name);
         !tokens[i].isOneOf(tok::equal, tok::semi, tok::l_brace, tok::eof); ++i) {
      const bool is_attribute = tokens[i].is(tok::kw___attribute) ||
                                (tokens[i].is(tok::l_square) && tokens[i + 1].is(tok::l_square));
      if (is_attribute && llvm::any_of(llvm::seq(i, tokens.closer_of(i + 1)), names_space))
        return true;
    }
  }
  return false;
}

Side side_of(const FunctionDecl& function, const Unit& unit) {
  if (function.hasAttr<clang::CUDAGlobalAttr>()) return Side::kernel;
  // nvcc ignores the spaces on a function that is defaulted where it is first declared.
  if ((isa<clang::CXXMethodDecl>(function) && function.isImplicit()) ||
      function.getCanonicalDecl()->isDefaulted())
    return Side::inferred;
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern(/*ForDefinition=*/false);
  const auto is_marked = [&](llvm::StringRef mark) {
    return has_mark(function, mark) || (pattern != nullptr && has_mark(*pattern, mark));
  };
  const bool on_host = is_marked("host");
  const bool on_device = is_marked("device");
  if (on_host && on_device) return is_pair_of_overloads(function, unit) ? Side::device : Side::both;
  if (is_on_both_sides_by_decree(function, unit)) return Side::both;
  if (!on_host && !on_device && function.getParentFunctionOrMethod() != nullptr &&
      isa<clang::CXXMethodDecl>(function)) {
    return Side::inferred;
  }
  if (!on_host && !on_device && clang::isLambdaCallOperator(&function)) return Side::inferred;
  if (function.isConstexpr() && unit.passes.relaxed_constexpr &&
      (on_device || stays_constexpr(function, unit)))
    return Side::inferred;
  return on_device ? Side::device : Side::host;
}

Side body_side_of(const FunctionDecl& function, const Unit& unit) {
  const Side side = side_of(function, unit);
  if (side != Side::inferred) return side;
  if (has_mark(function, "device")) return has_mark(function, "host") ? Side::both : Side::device;
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod());
  const bool is_lambda = clang::isLambdaCallOperator(&function);
  if (outer == nullptr) return is_lambda ? side_of_host_lambda(function, outer, unit) : Side::both;
  const Side around = body_side_of(*outer, unit);
  return is_lambda && around == Side::host ? side_of_host_lambda(function, outer, unit) : around;
}

bool runs_on_host(const FunctionDecl& function, const Unit& unit) {
  const Side side = body_side_of(function, unit);
  return side == Side::host || side == Side::both;
}

bool is_exported(const FunctionDecl& function) {
  if (!function.isExternallyVisible()) return false;
  return function.isTemplateInstantiation() ? function.getTemplateSpecializationKind() ==
                                                  clang::TSK_ExplicitInstantiationDefinition
                                            : !function.isInlined();
}

bool is_called_by_other_files(const FunctionDecl& function, const Unit& unit) {
  if (is_exported(function)) return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method == nullptr || !method->isVirtual() ||
      !unit.sema.VTablesUsed.contains(method->getParent()->getCanonicalDecl()))
    return false;
  llvm::SmallVector<const clang::CXXMethodDecl*> overridden = {method->getCanonicalDecl()};
  for (size_t i = 0; i != overridden.size(); ++i) {
    if (!is_in_main_source(*overridden[i], unit)) return true;
    llvm::append_range(overridden, overridden[i]->overridden_methods());
  }
  return false;
}

bool has_parallel_algorithms(const clang::ASTContext& ast) {
  return llvm::any_of(std::array{"thrust", "cub"}, [&](const char* name) {
    return !ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(name)).empty();
  });
}

bool is_called_by_toolkit(const FunctionDecl& function, const Unit& unit) {
  if (function.isOverloadedOperator() || isa<clang::CXXConversionDecl>(function)) return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr && !method->getParent()->isDependentContext() &&
         !method->getParent()->forallBases([&](const clang::CXXRecordDecl* base) {
           return !unit.map.in_toolchain(*base) || base->isInStdNamespace();
         });
}

bool may_be_merged(const FunctionDecl& function, const Unit& unit) {
  const FunctionDecl* definition = function.getDefinition();
  return definition != nullptr && definition->isExternallyVisible() &&
         (definition->isInlined() || definition->isTemplateInstantiation()) &&
         !is_in_main_source(*definition, unit);
}

bool is_users_code(const FunctionDecl* function, const Unit& unit) {
  if (function == nullptr) return true;
  const Source::Origin origin = unit.map.origin_of(function->getLocation());
  return origin == Source::Origin::user ||
         (origin == Source::Origin::library && !function->isTemplateInstantiation());
}

std::optional<Memory> memory_of(const clang::VarDecl& variable, const Unit& unit) {
  if (isa<clang::ParmVarDecl>(variable)) return std::nullopt;
  const clang::VarDecl* pattern = variable.getTemplateInstantiationPattern();
  for (const Memory memory : {Memory::shared, Memory::managed, Memory::constant, Memory::device}) {
    if (memory == Memory::managed && !unit.passes.has_managed_memory) continue;
    if (has_mark(variable, name_of(memory)) ||
        (pattern != nullptr && has_mark(*pattern, name_of(memory)))) {
      return memory;
    }
  }
  if (!variable.isStaticLocal()) return std::nullopt;
  const auto* function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  if (function == nullptr || body_side_of(*function, unit) == Side::host) return std::nullopt;
  return Memory::device;
}

bool is_unmarked_object(const clang::VarDecl& variable, const Unit& unit) {
  return unit.unmarked.contains(variable.getCanonicalDecl());
}

bool names_device_copy(const clang::Expr& use, const clang::VarDecl& variable, const Unit& unit) {
  const auto* found = unit.unmarked.find(variable.getCanonicalDecl());
  return found != unit.unmarked.end() && found->second.contains(&use);
}

bool is_device_object(const clang::VarDecl& variable, const Unit& unit) {
  return memory_of(variable, unit) || is_unmarked_object(variable, unit);
}

bool is_lasting_object(const clang::VarDecl& variable, const Unit& unit) {
  return is_device_object(variable, unit) && memory_of(variable, unit) != Memory::shared &&
         !has_mark(variable, "device_builtin");
}

bool is_writable(const clang::VarDecl& variable) {
  const clang::QualType element = variable.getASTContext().getBaseElementType(variable.getType());
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  return !element.isConstQualified() ||
         (record != nullptr && record->hasDefinition() && record->hasMutableFields());
}

bool has_device_version(const FunctionDecl& function, const Unit& unit) {
  const Side side = side_of(function, unit);
  // The compiler has the bodies of the toolkit's functions, as of `sqrtf`.
  const bool is_supplied =
      !function.isVariadic() && llvm::any_of(function.redecls(), [&](const FunctionDecl* each) {
        return !each->isImplicit() && unit.map.in_toolchain(*each);
      });
  return side != Side::host && side != Side::kernel && body_side_of(function, unit) != Side::host &&
         (function.isDefined() || is_supplied || function.isImplicitlyInstantiable() ||
          unit.passes.is_relocatable);
}

}  // namespace cuctor

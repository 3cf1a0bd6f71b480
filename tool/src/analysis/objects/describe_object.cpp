#include "analysis/objects/describe_object.h"

#include "analysis/effects/host_arguments.h"
#include "analysis/effects/purity.h"
#include "analysis/objects/function_scope.h"
#include "analysis/rules/accepted_objects.h"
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
const clang::Stmt* find_part(const clang::Stmt* statement,
                             llvm::function_ref<bool(const clang::Stmt*)> matches) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement)) return nullptr;
  if (matches(statement)) return statement;
  for (const clang::Stmt* child : statement->children()) {
    if (const clang::Stmt* found = find_part(child, matches)) return found;
  }
  return nullptr;
}

std::vector<Note> obstacles_of(const Census::Variable& entry, const Object& object,
                               const Unit& unit) {
  const VarDecl& variable = *entry.decl;
  const auto obstacle = [&](clang::SourceLocation location, const char* what, const char* way_out) {
    return std::vector<Note>{unit.map.note_at(location, what), {{}, way_out}};
  };
  const clang::SourceLocation here = variable.getLocation();
  if (object.in_toolchain) {
    return obstacle(here, "it is declared in a header of the toolkit", "use a copy of your own");
  }
  if (variable.getType()->isReferenceType()) {
    return obstacle(here, "it is a reference, which has no storage of its own",
                    "make it a pointer");
  }
  if (variable.isConstexpr()) {
    return obstacle(here, "it is 'constexpr', so its value is needed at compile time",
                    "make it 'const'");
  }
  if (variable.isStaticDataMember()) {
    return obstacle(here, "CUDA allows no memory space on a data member",
                    "move it to namespace scope");
  }
  if (const clang::Stmt* name =
          find_part(variable.getInit(), llvm::IsaPred<clang::PredefinedExpr>)) {
    return obstacle(name->getBeginLoc(), "this would name the generated init function",
                    "write the name as a string");
  }
  const auto is_kept_alive = [&](const clang::Stmt* part) {
    const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(part);
    return temporary != nullptr && temporary->getExtendingDecl() == &variable;
  };
  if (const clang::Stmt* temporary = find_part(variable.getInit(), is_kept_alive)) {
    return obstacle(temporary->getBeginLoc(), "it keeps this temporary alive by referring to it",
                    "make the temporary a device object of its own, or hold it by value");
  }
  for (const VarDecl* declaration : variable.redecls()) {
    if (declaration->isLocalExternDecl()) {
      return obstacle(declaration->getLocation(), "it is declared again inside a function",
                      "remove that declaration, or move it to namespace scope");
    }
  }
  if (object.template_arguments && object.template_arguments->empty()) {
    return obstacle(here, "its template arguments cannot be named at namespace scope",
                    "use a public, named type that is declared outside any function");
  }
  if (object.local) {
    const auto& function = cast<clang::FunctionDecl>(*variable.getParentFunctionOrMethod());
    if (body_side_of(function, unit) == Side::host) {
      return obstacle(here, "a host function cannot hold a device object",
                      "move it to namespace scope");
    }
    if (!isa<clang::CompoundStmt>(entry.ancestry[entry.ancestry.size() - 2])) {
      return obstacle(here, "its declaration is not a statement of a block",
                      "put braces around it");
    }
  }
  return {};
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

}  // namespace

std::optional<Object> describe_object(const Census::Variable& entry, const Unit& unit, Reach& reach,
                                      Shapes& shapes) {
  const VarDecl& variable = *entry.decl;
  const std::optional<Memory> memory = memory_of(variable, unit);
  if (!memory || !stands_for_its_object(variable)) return std::nullopt;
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
  object.memory = *memory;
  object.is_defined = variable.getDefinition() != nullptr;
  object.is_const = unit.ast.getBaseElementType(type).isConstQualified();
  object.is_inline = variable.isInline();
  object.in_toolchain = unit.map.in_toolchain(variable);
  object.has_internal_linkage = !variable.hasExternalFormalLinkage();
  object.no_init =
      is_marked("no_init") || (memory == Memory::shared && is_set_up_by_hand(type, unit));
  object.keeps_host_pointers = is_marked("host_pointer");
  object.shape = shapes.of(type, object.keeps_host_pointers);
  object.parallel = is_marked("parallel") && object.shape->elements != 0 && is_uniform(variable);
  object.hides_address = overloads_address_operator(type->getAsCXXRecordDecl());
  object.scope = scope_of(variable);
  if (const auto* instance = dyn_cast<clang::VarTemplateSpecializationDecl>(&variable)) {
    object.template_arguments = spell(instance->getTemplateArgs().asArray(), unit.ast).value_or("");
    object.is_explicit_specialization = instance->isExplicitSpecialization();
  } else {
    object.symbol = symbol_of(variable, unit.ast);
  }
  if (variable.isLocalVarDecl()) object.local = local_scope_of(entry, unit);
  object.obstacles = obstacles_of(entry, object, unit);
  if (!object.is_defined || object.in_toolchain || variable.isInvalidDecl()) return object;

  object.rejection = rejection_of(variable, object.memory, unit);
  if (!object.rejection && unit.refusals.contains(object.place)) {
    object.rejection = "nvcc refuses its initialization";
  }
  if (object.no_init) return object;
  object.is_miscompiled = !object.rejection && is_miscompiled(variable, unit);
  if (const clang::Expr* initializer = variable.getInit()) {
    const Summary summary = summarize(*initializer, unit);
    object.construction = reach.of(summary, !object.shape->fields.empty());
    object.impurity = find_impurity(summary, unit, reach);
    if (object.construction.host_only) {
      object.split = split_initializer(*initializer, unit, reach, shapes);
    }
  }
  if (!has_empty_destructor(type, unit)) {
    object.destruction = reach.of(summarize_destruction(type, unit));
  }
  return object;
}

}  // namespace cuctor

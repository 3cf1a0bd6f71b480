#include "analysis/source/names.h"

#include <clang/AST/Mangle.h>

namespace cuctor {
namespace {

using clang::QualType;
using clang::TemplateArgument;
using clang::VarDecl;

clang::PrintingPolicy policy_of(const clang::ASTContext& ast) {
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  policy.SuppressTagKeyword = true;
  return policy;
}

/// An explicit specialization would be shown as it is written, which may mean nothing elsewhere,
/// and an enumeration's value that has no name as a number.
clang::PrintingPolicy policy_for_code(const clang::ASTContext& ast) {
  clang::PrintingPolicy policy = policy_of(ast);
  policy.PrintAsCanonical = true;
  policy.AlwaysIncludeTypeForTemplateArgument = true;
  return policy;
}

/// Whether something can be named at namespace scope.
struct CanBeNamed {
  Naming naming = Naming::anywhere;

  bool is_accessible(const clang::Decl& decl) const {
    return naming == Naming::with_private_names ||
           (decl.getAccess() != clang::AS_private && decl.getAccess() != clang::AS_protected);
  }

  bool operator()(const clang::TagDecl& tag) const {
    if (tag.getIdentifier() == nullptr && tag.getTypedefNameForAnonDecl() == nullptr) return false;
    if (!is_accessible(tag)) return false;
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag)) {
      if (!llvm::all_of(instance->getTemplateArgs().asArray(), *this)) return false;
    }
    if (const auto* outer = dyn_cast<clang::TagDecl>(tag.getDeclContext())) return (*this)(*outer);
    return !tag.getDeclContext()->isFunctionOrMethod();
  }

  bool operator()(QualType type) const {
    if (!type->getPointeeType().isNull()) return (*this)(type->getPointeeType());
    if (const auto* array = type->getAsArrayTypeUnsafe()) return (*this)(array->getElementType());
    if (const auto* function = type->getAs<clang::FunctionProtoType>())
      return (*this)(function->getReturnType()) && llvm::all_of(function->param_types(), *this);
    const clang::TagDecl* tag = type->getAsTagDecl();
    return tag == nullptr || (*this)(*tag);
  }

  bool operator()(const TemplateArgument& argument) const {
    switch (argument.getKind()) {
      case TemplateArgument::Type:
        return (*this)(argument.getAsType());
      case TemplateArgument::Pack:
        return llvm::all_of(argument.pack_elements(), *this);
      case TemplateArgument::Integral:
        return (*this)(argument.getIntegralType());
      case TemplateArgument::Declaration:
        return is_accessible(*argument.getAsDecl()) &&
               !isa<clang::TemplateParamObjectDecl>(argument.getAsDecl());
      default:
        return true;
    }
  }
};

std::string identity_of(const clang::NamedDecl& decl) {
  std::string name;
  llvm::raw_string_ostream out(name);
  decl.getNameForDiagnostic(out, decl.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return name;
}

std::string position_text(const clang::Decl& decl, const Unit& unit) {
  const Place place = unit.map.place_of(decl.getLocation());
  return "@" + place.file + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
}

}  // namespace

std::string display_name(const clang::NamedDecl& decl) {
  std::string name;
  llvm::raw_string_ostream out(name);
  const auto* variable = dyn_cast<VarDecl>(&decl);
  const bool is_local = variable != nullptr && variable->isLocalVarDecl();
  decl.getNameForDiagnostic(out, policy_of(decl.getASTContext()), /*Qualified=*/!is_local);
  return name;
}

std::string display_name(QualType type, const clang::ASTContext& ast) {
  return type.getUnqualifiedType().getAsString(policy_of(ast));
}

const VarDecl* pattern_of(const VarDecl& variable) {
  if (const VarDecl* pattern = variable.getTemplateInstantiationPattern()) return pattern;
  const auto* function =
      dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
  const clang::FunctionDecl* pattern =
      function != nullptr ? function->getTemplateInstantiationPattern() : nullptr;
  if (pattern == nullptr) return nullptr;
  for (const clang::Decl* local : pattern->decls()) {
    if (isa<VarDecl>(local) && local->getLocation() == variable.getLocation()) {
      return cast<VarDecl>(local);
    }
  }
  return nullptr;
}

std::string variable_of(const VarDecl& variable, const Unit& unit) {
  if (variable.isLocalVarDecl() && !variable.isLocalExternDecl()) {
    return variable.getNameAsString() + position_text(variable, unit);
  }
  // Two unnamed namespaces' objects differ in their qualified names only if those show them.
  return variable.getCanonicalDecl()->getQualifiedNameAsString();
}

std::string key_of(const VarDecl& variable, const Unit& unit) {
  if (!variable.isLocalVarDecl() || variable.isLocalExternDecl()) {
    return identity_of(*variable.getCanonicalDecl());
  }
  std::string key = variable_of(variable, unit);
  for (const clang::DeclContext* outer = variable.getDeclContext(); outer != nullptr;
       outer = outer->getParent()) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(outer)) {
      key += " in " + identity_of(*function);
    }
  }
  return key;
}

std::string scope_of(const clang::Decl& decl) {
  std::string scope = "::";
  for (const clang::DeclContext* outer = decl.getDeclContext(); outer != nullptr;
       outer = outer->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(outer);
    if (space != nullptr && !space->isAnonymousNamespace()) {
      scope.insert(0, "::" + space->getNameAsString());
    }
  }
  return scope;
}

bool is_defined_by_each_file(const VarDecl& variable) {
  if (const auto* function =
          dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod()))
    return variable.isStaticLocal() && function->isInlined() && function->isExternallyVisible();
  return variable.isInline() ||
         (variable.isExternallyVisible() &&
          variable.getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation);
}

std::string symbol_of(const VarDecl& variable, clang::ASTContext& ast) {
  if (variable.isLocalVarDecl()) {
    if (!is_defined_by_each_file(variable)) return "";
  } else if (!variable.hasExternalFormalLinkage() || variable.isInAnonymousNamespace()) {
    const bool is_global = variable.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
                           !isa<clang::VarTemplateSpecializationDecl>(variable);
    return is_global ? variable.getNameAsString() : "";
  }
  const std::unique_ptr<clang::MangleContext> mangler(
      clang::ItaniumMangleContext::create(ast, ast.getDiagnostics()));
  if (!mangler->shouldMangleCXXName(&variable)) return variable.getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  mangler->mangleCXXName(&variable, out);
  return symbol;
}

std::optional<std::string> spell(QualType type, llvm::StringRef placeholder,
                                 const clang::ASTContext& ast, Naming naming) {
  if (type->isDependentType() || type->isUndeducedType() || !CanBeNamed{naming}(type))
    return std::nullopt;
  std::string text = placeholder.str();
  type.getCanonicalType().getAsStringInternal(text, policy_for_code(ast));
  return text;
}

std::optional<std::string> spell(llvm::ArrayRef<TemplateArgument> arguments,
                                 const clang::ASTContext& ast, Naming naming) {
  if (!llvm::all_of(arguments, CanBeNamed{naming})) return std::nullopt;
  std::string text;
  llvm::raw_string_ostream out(text);
  clang::printTemplateArgumentList(out, arguments, policy_for_code(ast));
  return text;
}

std::optional<std::string> spell_variable(const VarDecl& variable) {
  const CanBeNamed can_be_named{Naming::with_private_names};
  const auto* owner = dyn_cast<clang::TagDecl>(variable.getDeclContext());
  const auto* instance = dyn_cast<clang::VarTemplateSpecializationDecl>(&variable);
  if (variable.isStaticLocal() || variable.getIdentifier() == nullptr ||
      (owner != nullptr && !can_be_named(*owner)) ||
      (instance != nullptr && !llvm::all_of(instance->getTemplateArgs().asArray(), can_be_named)))
    return std::nullopt;
  std::string name = "::";
  llvm::raw_string_ostream out(name);
  variable.getNameForDiagnostic(out, policy_for_code(variable.getASTContext()), /*Qualified=*/true);
  return name;
}

bool is_hidden_by_outer_name(const clang::NamedDecl& decl) {
  const clang::DeclContext* scope = decl.getDeclContext()->getRedeclContext();
  for (const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
       space != nullptr && space->isAnonymousNamespace();
       space = dyn_cast<clang::NamespaceDecl>(scope)) {
    scope = space->getParent()->getRedeclContext();
    const auto is_other = [&](const clang::NamedDecl* found) {
      return found->getUnderlyingDecl()->getCanonicalDecl() != decl.getCanonicalDecl();
    };
    if (llvm::any_of(scope->lookup(decl.getDeclName()), is_other)) return true;
  }
  const auto* outer = dyn_cast<clang::NamedDecl>(scope);
  return outer != nullptr && is_hidden_by_outer_name(*outer);
}

std::optional<std::string> spell_class(const clang::CXXRecordDecl& record) {
  const clang::ASTContext& ast = record.getASTContext();
  const std::optional<std::string> name = spell(ast.getCanonicalTagType(&record), "", ast);
  if (!name) return std::nullopt;
  return (record.getIdentifier() != nullptr ? record.getKindName().str() + " ::" : "::") + *name;
}

std::optional<FunctionName> name_at_end(const clang::FunctionDecl& function) {
  const clang::ASTContext& ast = function.getASTContext();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const bool is_visible =
      method != nullptr
          ? method->getAccess() == clang::AS_public && CanBeNamed()(*method->getParent())
          : function.getParentFunctionOrMethod() == nullptr &&
                function.getMostRecentDecl()->isInIdentifierNamespace(clang::Decl::IDNS_Ordinary);
  const clang::TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  const std::optional<std::string> listed =
      arguments != nullptr ? spell(arguments->asArray(), ast) : "";
  const std::optional<std::string> type =
      spell(method != nullptr && method->isInstance()
                ? ast.getMemberPointerType(function.getType(), std::nullopt, method->getParent())
                : ast.getPointerType(function.getType()),
            "@", ast);
  if (!is_visible || !listed || !type) return std::nullopt;
  std::string name = "::";
  llvm::raw_string_ostream out(name);
  function.printQualifiedName(out, policy_for_code(ast));
  return FunctionName{name + (function.isOverloadedOperator() ? " " : "") + *listed, *type};
}

}  // namespace cuctor

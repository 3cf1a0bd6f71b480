#include "analysis/source/redeclaration.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/Template.h>
#include <clang/Sema/TemplateDeduction.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace cuctor {
namespace {

using clang::CXXMethodDecl;
using clang::FunctionDecl;

using Form = Redeclaration::Kind;

/// The template arguments that a declaration gives. A pack takes all that follow it, so later ones
/// are left to deduction, as are all those of a constructor, and of an assignment or a free
/// operator, whose many namesakes would not all survive them.
llvm::ArrayRef<clang::TemplateArgument> written_arguments_of(const FunctionDecl& function) {
  const clang::TemplateArgumentList* list = function.getTemplateSpecializationArgs();
  const bool is_deduced = isa<clang::CXXConstructorDecl, clang::CXXConversionDecl>(function) ||
                          function.getOverloadedOperator() == clang::OO_Equal ||
                          (function.isOverloadedOperator() && !isa<CXXMethodDecl>(function));
  if (list == nullptr || is_deduced) return {};
  // Given its arguments, nvcc cannot match the result of `std::construct_at`.
  if (isa<clang::DecltypeType>(function.getPrimaryTemplate()->getTemplatedDecl()->getReturnType()))
    return {};
  const auto is_pack = [](const clang::TemplateArgument& argument) {
    return argument.getKind() == clang::TemplateArgument::Pack;
  };
  return list->asArray().take_front(list->asArray().take_until(is_pack).size() + 1);
}

class Redeclarer {
 public:
  Redeclarer(const FunctionDecl& function, Form kind)
      : function_(function),
        method_(dyn_cast<CXXMethodDecl>(&function)),
        ast_(function.getASTContext()),
        kind_(kind) {}

  std::optional<std::string> declaration() && {
    std::string text = name() + "(" + parameters() + ")" + qualifiers();
    if (!isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl, clang::CXXConversionDecl>(
            function_))
      text = with_result(text);
    if (kind_ != Form::instance && function_.isConstexprSpecified() &&
        function_.getPrimaryTemplate() == nullptr)
      text.insert(0, "constexpr ");
    return can_be_spelled_ ? std::optional(text) : std::nullopt;
  }

  /// A function that calls it.
  std::optional<std::string> caller() && {
    std::vector<std::string> taken;
    std::vector<std::string> arguments;
    // Only the types of its arguments lead to a friend.
    std::string callee = function_.getNameAsString();
    if (method_ != nullptr) {
      const std::string owner = type(ast_.getCanonicalTagType(method_->getParent()));
      taken.push_back(owner + "* cuctor_at");
      callee = isa<clang::CXXConstructorDecl>(method_) ? "::new ((void*)cuctor_at) " + owner
                                                       : "cuctor_at->" + own_name();
    }
    for (const clang::ParmVarDecl* parameter : function_.parameters()) {
      const std::string name = "cuctor_" + std::to_string(arguments.size());
      taken.push_back(type(parameter->getType(), name));
      arguments.push_back(llvm::formatv("static_cast<decltype({0})>({0})", name));
    }
    const std::string text =
        llvm::formatv("void cuctor_call({0}) {{ (void){1}({2}); }", llvm::join(taken, ", "), callee,
                      llvm::join(arguments, ", "));
    return can_be_spelled_ ? std::optional(text) : std::nullopt;
  }

 private:
  std::string checked(const std::optional<std::string>& spelling) {
    can_be_spelled_ &= spelling.has_value();
    return spelling.value_or("");
  }

  std::string type(clang::QualType type, llvm::StringRef placeholder = "") {
    return checked(spell(type, placeholder, ast_, Naming::with_private_names));
  }

  std::string name() {
    if (method_ == nullptr) {
      const std::string scope = kind_ == Form::function ? "::" : scope_of(function_);
      return scope.substr(2) + function_.getNameAsString() + template_arguments();
    }
    return type(ast_.getCanonicalTagType(method_->getParent())) + "::" + own_name();
  }

  /// Of a member, within its class.
  std::string own_name() {
    if (isa<clang::CXXConversionDecl>(method_)) return "operator " + type(method_->getReturnType());
    if (isa<clang::CXXConstructorDecl>(method_)) return method_->getParent()->getNameAsString();
    if (isa<clang::CXXDestructorDecl>(method_))
      return "~" + method_->getParent()->getNameAsString();
    return method_->getNameAsString() + template_arguments();
  }

  std::string template_arguments() {
    if (function_.getPrimaryTemplate() == nullptr) return "";
    return (function_.isOverloadedOperator() ? " " : "") +
           checked(spell(written_arguments_of(function_), ast_, Naming::with_private_names));
  }

  std::string parameters() {
    const auto types = function_.getType()->castAs<clang::FunctionProtoType>()->param_types();
    can_be_spelled_ &= !function_.isVariadic();
    std::vector<std::string> spellings;
    for (const clang::QualType each : types) spellings.push_back(type(each));
    return llvm::join(spellings, ", ");
  }

  std::string qualifiers() const {
    const auto& prototype = *function_.getType()->castAs<clang::FunctionProtoType>();
    std::string text = prototype.isConst() ? " const" : "";
    if (prototype.isVolatile()) text += " volatile";
    if (prototype.getRefQualifier() != clang::RQ_None)
      text += prototype.getRefQualifier() == clang::RQ_LValue ? " &" : " &&";
    // An instantiation may leave it out.
    if (kind_ != Form::instance &&
        !clang::isUnresolvedExceptionSpec(prototype.getExceptionSpecType()) &&
        prototype.isNothrow())
      text += " noexcept";
    return text;
  }

  /// A deduced result is declared as it was.
  std::string with_result(std::string declarator) {
    const clang::QualType declared = function_.getDeclaredReturnType();
    const clang::AutoType* deduced = declared->getContainedAutoType();
    if (deduced == nullptr || deduced->isDeduced()) return type(declared, declarator);
    declared.getAsStringInternal(declarator, ast_.getPrintingPolicy());
    return declarator;
  }

  const FunctionDecl& function_;
  const CXXMethodDecl* method_;
  const clang::ASTContext& ast_;
  Form kind_;
  bool can_be_spelled_ = true;
};

std::vector<std::string> namespaces_around(const clang::Decl& decl) {
  std::vector<std::string> namespaces;
  for (const clang::DeclContext* outer = decl.getDeclContext(); outer != nullptr;
       outer = outer->getParent()) {
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(outer)) {
      namespaces.insert(
          namespaces.begin(),
          (space->isInline() ? "inline namespace " : "namespace ") + space->getNameAsString());
    }
  }
  return namespaces;
}

/// A friend that only a class declares cannot be named with its namespace.
bool is_found_by_name(const FunctionDecl& function) {
  if (isa<CXXMethodDecl>(function)) return true;
  const clang::FunctionTemplateDecl* generic = function.getPrimaryTemplate();
  const clang::Decl* declared = generic != nullptr ? cast<clang::Decl>(generic) : &function;
  return declared->getMostRecentDecl()->isInIdentifierNamespace(clang::Decl::IDNS_Ordinary);
}

/// The nearest one that leads to the declaration. Empty if there is none.
std::string standard_header_of(const clang::Decl& decl, const Unit& unit) {
  const clang::SourceManager& manager = unit.map.manager();
  for (clang::SourceLocation at = manager.getExpansionLoc(decl.getLocation());
       at.isValid() && unit.map.origin_of(at) == Source::Origin::toolchain;
       at = manager.getIncludeLoc(manager.getFileID(at))) {
    const llvm::StringRef name = llvm::sys::path::filename(manager.getFilename(at));
    if (!llvm::sys::path::has_extension(name)) return name.str();
  }
  return "";
}

std::optional<Redeclaration> redeclare_pattern(const FunctionDecl& function, const Unit& unit) {
  const clang::FunctionTemplateDecl& generic = *function.getPrimaryTemplate();
  Redeclaration result{Form::first, "", namespaces_around(function)};
  result.header = standard_header_of(generic, unit);
  const auto has_default = [](const clang::NamedDecl* parameter) {
    const auto* type = dyn_cast<clang::TemplateTypeParmDecl>(parameter);
    return type == nullptr || type->hasDefaultArgument();
  };
  if (isa<CXXMethodDecl>(function) || result.header.empty() ||
      llvm::any_of(*generic.getTemplateParameters(), has_default))
    return std::nullopt;
  clang::PrintingPolicy policy = unit.ast.getPrintingPolicy();
  policy.TerseOutput = policy.PolishForDeclaration = true;
  llvm::raw_string_ostream head(result.head);
  generic.getTemplateParameters()->print(head, unit.ast, policy);
  llvm::raw_string_ostream text(result.text);
  generic.getTemplatedDecl()->print(text, policy);
  return result;
}

/// The other templates that a declaration with its name, template arguments and type would match.
/// Those of `std::string_view`'s comparisons differ only in what they deduce.
std::vector<clang::FunctionTemplateDecl*> rivals_of(const FunctionDecl& function,
                                                    const Unit& unit) {
  const clang::FunctionTemplateDecl* own = function.getPrimaryTemplate();
  const clang::SourceLocation here = function.getLocation();
  clang::TemplateArgumentListInfo arguments;
  for (const clang::TemplateArgument& argument : written_arguments_of(function)) {
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    for (const clang::TemplateArgument& each : is_pack ? argument.pack_elements() : argument)
      arguments.addArgument(unit.sema.getTrivialTemplateArgumentLoc(each, {}, here));
  }
  std::vector<clang::FunctionTemplateDecl*> rivals;
  for (clang::NamedDecl* namesake :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    auto* other = dyn_cast<clang::FunctionTemplateDecl>(namesake);
    clang::sema::TemplateDeductionInfo info(here);
    FunctionDecl* instance = nullptr;
    if (other != nullptr && !clang::declaresSameEntity(other, own) &&
        unit.sema.DeduceTemplateArguments(other, &arguments, function.getType(), instance, info) ==
            clang::TemplateDeductionResult::Success)
      rivals.push_back(other);
  }
  return rivals;
}

bool is_most_specialized(const FunctionDecl& function,
                         llvm::ArrayRef<clang::FunctionTemplateDecl*> rivals, const Unit& unit) {
  clang::FunctionTemplateDecl* own = function.getPrimaryTemplate();
  return llvm::all_of(rivals, [&](clang::FunctionTemplateDecl* other) {
    return unit.sema.getMoreSpecializedTemplate(own, other, function.getLocation(),
                                                clang::TPOC_Other, 0) == own;
  });
}

std::optional<std::string> call_defaulted(const FunctionDecl& function) {
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor != nullptr && constructor->getParent()->isAbstract()) return std::nullopt;
  return Redeclarer(function, Form::called).caller();
}

}  // namespace

std::optional<std::string> redeclare_as_friend(const FunctionDecl& function) {
  const bool is_constructor_template =
      isa<clang::CXXConstructorDecl>(function) && function.getPrimaryTemplate() != nullptr;
  // A friend would have to repeat the constraint.
  if (!is_found_by_name(function) || is_constructor_template ||
      function.getTrailingRequiresClause())
    return std::nullopt;
  return Redeclarer(function, Form::befriended).declaration();
}

Redeclaration redeclare(const clang::VarDecl& object) {
  const std::string name = object.getNameAsString();
  return {Form::object, "decltype(" + name + ") " + name, namespaces_around(object)};
}

std::optional<Redeclaration> redeclare(const FunctionDecl& function, const Unit& unit) {
  const bool is_plain = function.getPrimaryTemplate() == nullptr;
  const std::vector<clang::FunctionTemplateDecl*> rivals = rivals_of(function, unit);
  if (!is_plain && !rivals.empty()) {
    std::optional<Redeclaration> pattern = redeclare_pattern(function, unit);
    if (pattern || !is_most_specialized(function, rivals, unit)) return pattern;
  }
  Redeclaration result;
  std::optional<std::string> text;
  if (function.getCanonicalDecl()->isDefaulted()) {
    result.kind = Form::called;
    text = call_defaulted(function);
  } else if (is_plain && !isa<CXXMethodDecl>(function)) {
    // So is a friend that a class template defines.
    result = {Form::function, "", namespaces_around(function)};
    text = Redeclarer(function, Form::function).declaration();
    if (function.isConstexpr() && !function.isTemplateInstantiation())
      result.header = standard_header_of(function, unit);
    if (!result.header.empty()) result.kind = Form::first;
  } else if ((is_plain && !rivals.empty()) || !function.isTemplateInstantiation() ||
             function.getTemplateSpecializationKind() ==
                 clang::TSK_ExplicitInstantiationDefinition) {
    result.kind = Form::befriended;
    text = redeclare_as_friend(function);
  } else if (is_found_by_name(function)) {
    text = Redeclarer(function, Form::instance).declaration();
  }
  if (!text) return std::nullopt;
  result.text = std::move(*text);
  return result;
}

}  // namespace cuctor

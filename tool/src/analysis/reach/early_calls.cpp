#include "analysis/reach/early_calls.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"
#include "analysis/source/redeclaration.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

const FunctionDecl* outermost_around(const FunctionDecl* function) {
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
  return outer != nullptr ? outermost_around(outer) : function;
}

bool comes_from_template(const FunctionDecl& function) {
  return function.isTemplateInstantiation() ||
         outermost_around(&function)->isTemplateInstantiation();
}

/// Any other instance is made at the end of the file.
bool is_instantiated_at_once(const FunctionDecl& function) {
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor != nullptr &&
      (constructor->isInheritingConstructor() || constructor->isDefaulted()))
    return true;
  return comes_from_template(function) &&
         (function.isConstexpr() || clang::isLambdaCallOperator(&function) ||
          function.getDeclaredReturnType()->getContainedAutoType() != nullptr);
}

std::optional<TokenEdge> in_front_of(const clang::Decl& decl, Tokens& tokens) {
  // Its range leaves out attributes.
  std::optional<Tokens::Index> first = tokens.find(decl.getBeginLoc());
  namespace tok = clang::tok;
  while (first && *first != 0 &&
         !tokens[*first - 1].isOneOf(tok::semi, tok::colon, tok::l_brace, tok::r_brace))
    --*first;
  return first ? std::optional(TokenEdge(*first, false)) : std::nullopt;
}

/// Just inside its body, or in front of a constructor whose initializers come before that.
std::optional<TokenEdge> start_of(const FunctionDecl& function, Tokens& tokens) {
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor == nullptr ||
      llvm::none_of(constructor->inits(), std::mem_fn(&clang::CXXCtorInitializer::isWritten))) {
    const std::optional<Tokens::Index> brace = tokens.find(function.getBody()->getBeginLoc());
    return brace ? std::optional(TokenEdge(*brace, true)) : std::nullopt;
  }
  return in_front_of(function, tokens);
}

bool is_defined_before(const clang::TemplateArgument& argument, const clang::Decl& decl) {
  const auto is_earlier = [&](const clang::TemplateArgument& each) {
    return is_defined_before(each, decl);
  };
  if (argument.getKind() == clang::TemplateArgument::Pack)
    return llvm::all_of(argument.pack_elements(), is_earlier);
  if (argument.getKind() == clang::TemplateArgument::Integral)
    return is_earlier(argument.getIntegralType());
  if (argument.getKind() != clang::TemplateArgument::Type) return false;
  const clang::Type* type =
      argument.getAsType().getNonReferenceType()->getPointeeOrArrayElementType();
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return type->isBuiltinType();
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  return decl.getASTContext().getSourceManager().isBeforeInTranslationUnit(tag->getEndLoc(),
                                                                           decl.getBeginLoc()) &&
         (instance == nullptr || llvm::all_of(instance->getTemplateArgs().asArray(), is_earlier));
}

/// nvcc takes no friend that is an instance of a constructor template, and not all of other
/// templates. One can be declared at global scope, in front of the declaration that holds the
/// caller, if its types are known there.
std::optional<TokenEdge> place_for_instance(const FunctionDecl& callee, const FunctionDecl& caller,
                                            const Unit& unit) {
  const clang::Decl* outermost = &caller;
  while (!outermost->getLexicalDeclContext()->isTranslationUnit())
    outermost = cast<clang::Decl>(outermost->getLexicalDeclContext());
  const auto* closure = dyn_cast<clang::CXXRecordDecl>(outermost);
  std::vector<clang::TemplateArgument> parts = {callee.getReturnType()};
  for (const clang::ParmVarDecl* parameter : callee.parameters())
    parts.emplace_back(parameter->getType());
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee)) {
    parts.emplace_back(unit.ast.getCanonicalTagType(method->getParent()));
  } else {
    llvm::append_range(parts, callee.getTemplateSpecializationArgs()->asArray());
  }
  if ((closure != nullptr && closure->isLambda()) ||
      !llvm::all_of(parts, [&](const auto& part) { return is_defined_before(part, *outermost); }))
    return std::nullopt;
  return in_front_of(*outermost, unit.tokens);
}

}  // namespace

bool declare_early(const FunctionDecl& caller, FunctionTest gets_device_version,
                   DeviceStepCache& cache, const Unit& unit, DeviceReach& reach) {
  const FunctionDecl* definition = caller.getDefinition();
  if (definition == nullptr || definition->isImplicit() || definition->isDefaulted() ||
      comes_from_template(*definition) || unit.map.in_toolchain(*definition) ||
      gets_device_version(caller))
    return false;
  bool has_any = false;
  llvm::SmallSetVector<const FunctionDecl*, 4> parsed;
  parsed.insert(&caller);
  for (size_t i = 0; i != parsed.size(); ++i) {
    const DeviceSteps* steps = cache.of(*parsed[i]);
    if (steps == nullptr) continue;
    for (const FunctionEffects::Call& call : steps->calls) {
      const FunctionDecl& callee = *call.callee->getCanonicalDecl();
      if (!gets_device_version(callee)) {
        if (is_instantiated_at_once(callee) && side_of(callee, unit) != Side::host)
          parsed.insert(&callee);
        continue;
      }
      if (!callee.isConstexpr() || unit.passes.relaxed_constexpr) continue;
      // nvcc tries to fold a construction, and counts those of its parts as the caller's own.
      if (isa<clang::CXXConstructorDecl>(callee)) {
        parsed.insert(&callee);
      } else if (gets_device_version(*parsed[i])) {
        continue;
      }
      const Redeclaration last = redeclare(callee, unit).value();
      if (last.kind == Redeclaration::Kind::first) continue;
      has_any = true;
      const std::optional<std::string> text = redeclare_as_friend(callee);
      const bool prefers_instance = last.kind == Redeclaration::Kind::instance &&
                                    (!text || callee.getPrimaryTemplate() != nullptr);
      if (const auto ahead =
              prefers_instance ? place_for_instance(callee, *definition, unit) : std::nullopt) {
        reach.early_calls[*ahead].emplace(last.kind, last.text);
      } else if (const auto inside = text ? start_of(*definition, unit.tokens) : std::nullopt) {
        reach.early_calls[*inside].emplace(Redeclaration::Kind::befriended, *text);
      } else if (body_side_of(*parsed[i], unit) != Side::both &&
                 !unit.map.in_toolchain(*parsed[i])) {
        Reason& refusal = reach.library.refusals.emplace_back(
            unit.map.reason_at(call.location, Reason::is_constexpr_out_of_reach)
                .leads_to(Reason::cannot_call));
        refusal.subject = display_name(callee);
      }
    }
  }
  return has_any;
}

}  // namespace cuctor

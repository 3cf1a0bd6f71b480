#include "analysis/rules/launched_lambdas.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace cuctor {
namespace {

/// Whether a template's body does more with a value of a dependent type than to call it.
bool hands_on(const clang::Stmt* code) {
  if (code == nullptr) return false;
  if (const auto* call = dyn_cast<clang::CallExpr>(code);
      call != nullptr && isa<clang::DeclRefExpr>(call->getCallee()) &&
      !isa<clang::CUDAKernelCallExpr>(call))
    return llvm::any_of(call->arguments(), hands_on);
  const auto* name = dyn_cast<clang::DeclRefExpr>(code);
  return (name != nullptr && name->isTypeDependent()) ||
         isa<clang::LambdaExpr, clang::CXXThisExpr, clang::CXXUnresolvedConstructExpr>(code) ||
         llvm::any_of(code->children(), hands_on);
}

bool only_calls_arguments(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return pattern != nullptr && !isa<clang::CXXMethodDecl>(function) &&
         !function.hasAttr<clang::CUDAGlobalAttr>() && pattern->getBody() != nullptr &&
         !hands_on(pattern->getBody());
}

class LaunchSearch {
 public:
  explicit LaunchSearch(const clang::CXXRecordDecl& closure) : closure_(closure) {}

  /// A launch takes a template, and not one of the C++ library's.
  bool finds_launch(const clang::Stmt* code) {
    if (code == nullptr) return false;
    const clang::Decl* used = nullptr;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(code)) used = name->getDecl();
    if (const auto* member = dyn_cast<clang::MemberExpr>(code)) used = member->getMemberDecl();
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(code))
      used = construction->getConstructor();
    const auto* function = dyn_cast_or_null<clang::FunctionDecl>(used);
    if (function != nullptr && !function->getEnclosingNamespaceContext()->isStdNamespace() &&
        !only_calls_arguments(*function)) {
      const clang::TemplateArgumentList* own = function->getTemplateSpecializationArgs();
      const auto* owner = dyn_cast<clang::ClassTemplateSpecializationDecl>(function->getParent());
      if ((own != nullptr && may_hold(own->asArray())) ||
          (owner != nullptr && may_hold(owner->getTemplateArgs().asArray())))
        return true;
    }
    return llvm::any_of(code->children(), [&](const auto* part) { return finds_launch(part); });
  }

 private:
  bool may_hold(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    return llvm::any_of(arguments, [&](const clang::TemplateArgument& argument) {
      return argument.getKind() == clang::TemplateArgument::Pack
                 ? may_hold(argument.pack_elements())
                 : argument.getKind() == clang::TemplateArgument::Type &&
                       may_hold(argument.getAsType());
    });
  }

  bool may_hold(clang::QualType type) {
    const clang::CXXRecordDecl* record =
        type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (record == &closure_) return true;
    if (record == nullptr || !seen_.insert(record).second) return false;
    if (record->isLambda()) return mentions(record->getLambdaCallOperator()->getBody());
    for (const clang::DeclContext* scope = record; scope != nullptr; scope = scope->getParent()) {
      const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(scope);
      if (instance != nullptr && may_hold(instance->getTemplateArgs().asArray())) return true;
    }
    return record->isLocalClass() != nullptr;
  }

  bool mentions(const clang::Stmt* code) {
    if (code == nullptr) return false;
    const auto* value = dyn_cast<clang::Expr>(code);
    return (value != nullptr && !value->getType().isNull() && may_hold(value->getType())) ||
           llvm::any_of(code->children(), [&](const auto* part) { return mentions(part); });
  }

  const clang::CXXRecordDecl& closure_;
  llvm::DenseSet<const clang::CXXRecordDecl*> seen_;
};

}  // namespace

bool may_launch(const clang::FunctionDecl& function, const clang::CXXRecordDecl& closure) {
  return function.getDeclaredReturnType()->getContainedAutoType() != nullptr ||
         LaunchSearch(closure).finds_launch(function.getBody());
}

}  // namespace cuctor

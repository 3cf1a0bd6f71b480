#include "analysis/objects/object_index.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/effects/calls.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"
#include "analysis/rules/toolkit_calls.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;
using clang::VarDecl;

bool is_decltype_auto(clang::QualType type) {
  const clang::AutoType* placeholder = type.isNull() ? nullptr : type->getContainedAutoType();
  return placeholder != nullptr && placeholder->isDecltypeAuto();
}

/// To convert a pointer to one of those, the host follows it.
bool has_virtual_bases(const VarDecl& variable) {
  const clang::CXXRecordDecl* record =
      variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() && record->getNumVBases() != 0;
}

using Base = clang::DynamicRecursiveASTVisitor;

class Indexer : public Base {
 public:
  Indexer(const Unit& unit, ObjectIndex& index) : unit_(unit), index_(index) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl* decl) override {
    if (decl == nullptr) return true;
    if (!isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(decl) &&
        unit_.map.in_toolchain(*decl)) {
      return !isa<VarDecl>(decl) || VisitVarDecl(cast<VarDecl>(decl));
    }
    Context inner = context_;
    if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
      inner = {function};
    } else if (const auto* variable = dyn_cast<VarDecl>(decl)) {
      inner.variable = variable;
      inner.must_be_constant = variable->isConstexpr();
    } else if (isa<clang::StaticAssertDecl>(decl)) {
      inner.must_be_constant = true;
    }
    const llvm::SaveAndRestore restore(context_, inner);
    return Base::TraverseDecl(decl);
  }

  bool TraverseStmt(clang::Stmt* statement) override {
    if (statement == nullptr) return true;
    ancestry_.push_back(statement);
    Base::TraverseStmt(statement);
    ancestry_.pop_back();
    return true;
  }

  bool TraverseLambdaExpr(clang::LambdaExpr* lambda) override {
    const FunctionDecl* function = lambda->getCallOperator();
    const Side side = body_side_of(*function, unit_);
    if (!function->isTemplated() &&
        (side == Side::host || (side == Side::both && unit_.passes.relaxed_lambdas))) {
      index_.code.indirect_targets.push_back(function);
    }
    index_.bodies.push_back(lambda->getSourceRange());
    note_entry(*function);
    const llvm::SaveAndRestore around(around_lambda_, context_.function);
    Context inner = context_;
    inner.function = function;
    inner.must_be_constant = false;
    const llvm::SaveAndRestore restore(context_, inner);
    Base::TraverseLambdaExpr(lambda);
    if (const clang::FunctionTemplateDecl* generic = function->getDescribedFunctionTemplate()) {
      for (FunctionDecl* instance : generic->specializations()) {
        context_.function = instance;
        note_entry(*instance);
        TraverseStmt(instance->getBody());
      }
    }
    return true;
  }

  bool TraverseLambdaCapture(clang::LambdaExpr* lambda, const clang::LambdaCapture* capture,
                             clang::Expr* value) override {
    const llvm::SaveAndRestore restore(context_.function, around_lambda_);
    return Base::TraverseLambdaCapture(lambda, capture, value);
  }

  /// As it is written, a list does not show how its elements are converted, and so read.
  bool TraverseInitListExpr(clang::InitListExpr* list) override {
    if (list->getSemanticForm() != nullptr) list = list->getSemanticForm();
    for (clang::Stmt* element : list->children()) TraverseStmt(element);
    return true;
  }

  bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc& argument) override {
    const llvm::SaveAndRestore restore(context_.must_be_constant, true);
    return Base::TraverseTemplateArgumentLoc(argument);
  }

  bool TraverseConstantArrayTypeLoc(clang::ConstantArrayTypeLoc type,
                                    bool with_qualifier) override {
    const llvm::SaveAndRestore restore(context_.must_be_constant, true);
    return Base::TraverseConstantArrayTypeLoc(type, with_qualifier);
  }

  /// An explicit instantiation is in no scope's list of declarations, so no traversal finds it.
  bool VisitVarTemplateDecl(clang::VarTemplateDecl* primary) override {
    for (clang::VarTemplateSpecializationDecl* instance : primary->specializations()) {
      if (primary->isCanonicalDecl() && instance->isExplicitInstantiationOrSpecialization() &&
          !instance->isExplicitSpecialization()) {
        VisitVarDecl(instance);
      }
    }
    return true;
  }

  bool VisitDecl(clang::Decl* decl) override {
    // `T x(undeclared);` is recovered as a function, which accounts for no memory space.
    if (isa<FunctionDecl>(decl)) return true;
    for (const clang::Attr* attribute : decl->attrs()) {
      if (!mark_of(*attribute).empty()) index_.marks.insert(attribute->getLocation());
    }
    return true;
  }

  bool VisitVarDecl(VarDecl* variable) override {
    if (memory_of(*variable, unit_)) {
      // An instance is found both below its template and in its scope.
      if (seen_.insert(variable).second) index_.variables.push_back({variable, ancestry_});
    } else if (variable->isFileVarDecl() && variable->hasInit() && !variable->isTemplated() &&
               !unit_.map.in_toolchain(*variable)) {
      index_.code.host_code.push_back(variable);
    }
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function)) note_overrider(*method);
    if (!function->doesThisDeclarationHaveABody()) return true;
    index_.bodies.push_back(function->getSourceRange());
    note_entry(*function);
    return true;
  }

  bool VisitCXXRecordDecl(clang::CXXRecordDecl* record) override {
    for (const clang::CXXMethodDecl* method : record->methods()) {
      if (method->isImplicit()) note_overrider(*method);
    }
    if (!record->isThisDeclarationADefinition() || record->isTemplated() ||
        record->isInvalidDecl() || !record->isDynamicClass() || record->isAbstract())
      return true;
    // To name the functions of an instance that has no objects would instantiate them.
    const auto is_used = [](const clang::CXXConstructorDecl* each) { return each->isUsed(); };
    if (record->getTemplateInstantiationPattern() == nullptr ||
        llvm::any_of(record->ctors(), is_used) ||
        unit_.sema.VTablesUsed.contains(record->getCanonicalDecl()))
      index_.dynamic_classes.insert(record);
    return true;
  }

  bool VisitDecltypeTypeLoc(clang::DecltypeTypeLoc type) override {
    index_.decltype_operands.insert(type.getUnderlyingExpr()->getBeginLoc());
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* name) override {
    if (name->hasQualifier()) note_member(*name, *name->getDecl());
    if (const auto* function = dyn_cast<FunctionDecl>(name->getDecl())) {
      note_toolkit_call(*function);
      if (!is_callee(*name)) index_.code.indirect_targets.push_back(function);
    } else if (const auto* variable = dyn_cast<VarDecl>(name->getDecl())) {
      if (name->isNonOdrUse() == clang::NOUR_Constant && variable->hasLocalStorage() &&
          variable->getParentFunctionOrMethod() != context_.function)
        note_constant(variable->getInit());
      note_reference(*name, *variable, name->isNonOdrUse() != clang::NOUR_Unevaluated);
    }
    return true;
  }

  bool VisitMemberExpr(clang::MemberExpr* member) override {
    note_member(*member, *member->getMemberDecl());
    if (const auto* method = dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl())) {
      note_toolkit_call(*method);
      if (method->isStatic() && !is_callee(*member)) index_.code.indirect_targets.push_back(method);
      if (const FunctionDecl* lambda = converted_lambda(*method))
        index_.code.indirect_targets.push_back(lambda);
    } else if (const auto* variable = dyn_cast<VarDecl>(member->getMemberDecl())) {
      note_reference(*member, *variable, member->isNonOdrUse() != clang::NOUR_Unevaluated);
    }
    return true;
  }

  bool VisitCXXConstructExpr(clang::CXXConstructExpr* construction) override {
    note_toolkit_call(*construction->getConstructor());
    return true;
  }

  bool VisitUnresolvedLookupExpr(clang::UnresolvedLookupExpr* name) override {
    if (name->getNumDecls() != 1) return true;
    if (const auto* found =
            dyn_cast<clang::VarTemplateDecl>(name->decls_begin()->getUnderlyingDecl())) {
      note_reference(*name, *found->getTemplatedDecl(), false);
    }
    return true;
  }

 private:
  struct Context {
    const FunctionDecl* function = nullptr;
    /// The variable whose declaration is being walked.
    const VarDecl* variable = nullptr;
    bool must_be_constant = false;
  };

  void note_overrider(const clang::CXXMethodDecl& method) {
    for (const clang::CXXMethodDecl* overridden : method.overridden_methods()) {
      index_.code.overriders[overridden->getCanonicalDecl()].push_back(&method);
      const clang::CXXRecordDecl& base = *overridden->getParent();
      index_.code.has_stream_buffers |= base.isInStdNamespace() && base.getName().ends_with("buf");
    }
  }

  void note_member(const clang::Expr& name, const clang::ValueDecl& member) {
    if (isa<clang::EnumConstantDecl, clang::FieldDecl>(member))
      index_.other_members.insert(name.getExprLoc());
  }

  void note_constant(const clang::Stmt* value) {
    if (value == nullptr) return;
    for (const clang::Stmt* part : value->children()) note_constant(part);
    if (!isa<clang::DeclRefExpr, clang::MemberExpr>(value) ||
        !index_.uncaptured_values.insert(cast<clang::Expr>(value)).second)
      return;
    const auto* alias =
        dyn_cast_or_null<VarDecl>(cast<clang::Expr>(value)->getReferencedDeclOfCallee());
    if (alias != nullptr && alias->hasLocalStorage()) note_constant(alias->getInit());
  }

  void note_toolkit_call(const FunctionDecl& callee) {
    for (const FunctionDecl* member : lifetime_members_for(callee, unit_)) {
      // Whether it is used shows only when the toolkit's templates have been instantiated.
      index_.has_device_templates = true;
      if (member->isUsed() && index_.code.called_by_toolkit.insert(member))
        index_.code.device_entries.push_back(member);
    }
  }

  void note_entry(const FunctionDecl& function) {
    const Side side = body_side_of(function, unit_);
    index_.has_library_kernels |=
        side == Side::kernel && unit_.map.in_library(function.getLocation());
    if (function.isTemplated()) {
      const bool is_users = unit_.map.origin_of(function.getLocation()) == Source::Origin::user;
      if (is_users && (side == Side::kernel || side == Side::device))
        index_.device_templates.push_back(&function);
      index_.has_device_templates |=
          side == Side::kernel ||
          (side != Side::host && function.isOverloadedOperator() && is_users);
      return;
    }
    if (side != Side::host) index_.device_functions.push_back(&function);
    // A header offers it to the host code of other files.
    const bool is_published = side == Side::both && is_exported(function) &&
                              !function.isTemplateInstantiation() &&
                              unit_.map.source_of(function.getFirstDecl()->getLocation()) !=
                                  unit_.map.source_of(function.getLocation());
    const bool is_offered = is_called_by_other_files(function, unit_);
    if (side_of(function, unit_) == Side::host || is_published) {
      index_.code.host_code.push_back(&function);
    } else if (side == Side::both && is_offered) {
      index_.code.possible_host_code.push_back(&function);
    }
    if (side != Side::host && (side != Side::both || is_called_by_toolkit(function, unit_) ||
                               (is_offered && unit_.passes.is_relocatable)))
      index_.code.device_entries.push_back(&function);
  }

  bool is_callee(const clang::Expr& name) const {
    for (const clang::Stmt* outer : llvm::reverse(ancestry_)) {
      if (const auto* call = dyn_cast<clang::CallExpr>(outer)) {
        return call->getCallee()->IgnoreParenImpCasts() == &name;
      }
    }
    return false;
  }

  const clang::CallExpr* enclosing_call() const {
    for (const clang::Stmt* outer : llvm::reverse(ancestry_)) {
      if (!isa<clang::DeclRefExpr, clang::MemberExpr, clang::ArraySubscriptExpr, clang::ParenExpr,
               clang::ImplicitCastExpr>(outer)) {
        return dyn_cast<clang::CallExpr>(outer);
      }
    }
    return nullptr;
  }

  /// Whether the name, with no parentheses, is all of a `decltype(auto)` initializer or result.
  bool is_deduced_by_decltype_auto() const {
    const auto only_passes_on = [](const clang::Stmt* outer) {
      return isa<clang::ImplicitCastExpr, clang::InitListExpr, clang::FullExpr,
                 clang::CXXBindTemporaryExpr>(outer) ||
             outer->getStmtClass() == clang::Stmt::CXXConstructExprClass;
    };
    llvm::ArrayRef<const clang::Stmt*> outer = ancestry_;
    const clang::Stmt* whole = outer.consume_back();
    while (!outer.empty() && only_passes_on(outer.back())) whole = outer.consume_back();
    if (!outer.empty() && isa<clang::ReturnStmt>(outer.back()))
      return context_.function != nullptr &&
             is_decltype_auto(context_.function->getDeclaredReturnType());
    return context_.variable != nullptr && context_.variable->getInit() == whole &&
           context_.variable->getTypeSourceInfo() != nullptr &&
           is_decltype_auto(context_.variable->getTypeSourceInfo()->getType());
  }

  void note_reference(const clang::Expr& name, const VarDecl& variable, bool is_evaluated) {
    if (!variable.hasGlobalStorage() && !variable.hasAttrs()) return;
    if (!is_device_object(variable, unit_)) return;
    index_.code.library_names_objects |=
        unit_.map.origin_of(name.getExprLoc()) != Source::Origin::user &&
        !unit_.map.in_toolchain(variable);
    if (becomes_void_pointer(ancestry_)) index_.code.typeless_uses.insert(&name);
    ObjectIndex::Reference reference{&name, &variable};
    const bool is_templated = (context_.function != nullptr && context_.function->isTemplated()) ||
                              (context_.variable != nullptr && context_.variable->isTemplated());
    reference.is_evaluated = is_evaluated && !is_templated;
    reference.is_address_compared = reference.is_evaluated && is_address_compared(ancestry_);
    const auto [call, position] = call_taking(ancestry_);
    if (call != nullptr && call->getDirectCallee() != nullptr &&
        is_symbol_parameter(*call->getDirectCallee(), position, unit_))
      reference.symbol_call = call->getDirectCallee();
    reference.is_kernel_argument =
        reference.is_evaluated && isa_and_nonnull<clang::CUDAKernelCallExpr>(call) &&
        position < call->getNumArgs() && !has_virtual_bases(variable) &&
        context_.function != nullptr && runs_on_host(*context_.function, unit_) &&
        llvm::is_contained({Memory::constant, Memory::device}, memory_of(variable, unit_));
    const bool only_fills =
        reference.symbol_call != nullptr && reference.symbol_call->getName().contains("ToSymbol");
    if (only_fills) index_.code.filled_symbols.insert(&name);
    if (reference.is_kernel_argument)
      index_.code.kernel_arguments.push_back(variable.getCanonicalDecl());
    reference.initializes_global =
        context_.variable != nullptr && context_.variable->isFileVarDecl();
    reference.initializes_alias = context_.variable != nullptr &&
                                  context_.variable->isLocalVarDecl() &&
                                  context_.variable->getType()->isPointerOrReferenceType();
    reference.function = context_.function;
    reference.initializes_device_object =
        context_.variable != nullptr && memory_of(*context_.variable, unit_).has_value();
    reference.must_be_constant =
        is_evaluated &&
        (context_.must_be_constant || llvm::any_of(ancestry_, llvm::IsaPred<clang::ConstantExpr>));
    const bool initializes_constant = context_.variable != nullptr &&
                                      context_.variable->getType().isConstQualified() &&
                                      context_.variable->getType()->isIntegralOrEnumerationType();
    if (reference.must_be_constant || (is_evaluated && initializes_constant))
      reference.constant_call = enclosing_call();
    reference.is_deduced_by_decltype_auto = is_deduced_by_decltype_auto();
    index_.references.push_back(reference);
  }

  const Unit& unit_;
  ObjectIndex& index_;
  Context context_;
  const FunctionDecl* around_lambda_ = nullptr;
  llvm::DenseSet<const VarDecl*> seen_;
  std::vector<const clang::Stmt*> ancestry_;
};

}  // namespace

std::optional<Reason::Kind> ObjectIndex::obstacle_to_call(const Reference& reference) const {
  if (reference.is_deduced_by_decltype_auto) return Reason::decltype_auto;
  if (other_members.contains(reference.expression->getExprLoc())) return Reason::not_always_static;
  return std::nullopt;
}

ObjectIndex index_unit(const Unit& unit) {
  ObjectIndex index;
  Indexer(unit, index).TraverseAST(unit.ast);
  return index;
}

}  // namespace cuctor

#include "analysis/effects/function_effects.h"

#include "analysis/effects/calls.h"
#include "analysis/effects/created_values.h"
#include "analysis/effects/fingerprint.h"
#include "analysis/effects/member_use.h"
#include "analysis/effects/purity.h"
#include "analysis/effects/required_side.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::Expr;
using clang::Stmt;

void note_all(const Step& step) {
  for (const auto note : {note_calls, note_required_side, note_impurity, note_created_values,
                          note_members, note_fingerprint})
    note(step);
}

/// Visits what is evaluated, which is not quite what the AST has as children.
class Walker {
 public:
  Walker(const Unit& unit, llvm::function_ref<void(const Step&)> note,
         llvm::ArrayRef<const Expr*> left_out = {})
      : unit_(unit), note_(note), left_out_(left_out.begin(), left_out.end()) {}

  FunctionEffects effects;
  bool is_member_initializer = false;

  void walk(const Stmt* statement) {
    if (statement == nullptr || left_out_.contains(statement)) return;
    if (const auto* list = dyn_cast<clang::InitListExpr>(statement)) {
      if (!list->isSemanticForm()) statement = list->getSemanticForm();
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(statement)) {
      if (const auto* part = dyn_cast<clang::BindingDecl>(name->getDecl()))
        return walk(part->getBinding());
    }
    // Clang leaves some expressions without a type, after an error.
    if (isa<Expr>(statement) && cast<Expr>(statement)->getType().isNull()) return;
    ancestry_.push_back(statement);
    note_({ancestry_, unit_, effects, is_member_initializer});
    walk_children(*statement);
    ancestry_.pop_back();
  }

 private:
  void walk_children(const Stmt& statement) {
    if (isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(statement)) return;
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
      // The body counts where it is called.
      for (const Expr* capture : lambda->capture_inits()) walk(capture);
      return;
    }
    for (const Stmt* child : statement.children()) walk(child);
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&statement)) {
      walk(argument->getExpr());
    } else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&statement)) {
      walk(member->getExpr());
    } else if (const auto* list = dyn_cast<clang::InitListExpr>(&statement)) {
      walk(list->getArrayFiller());
    } else if (const auto* loop = dyn_cast<clang::ArrayInitLoopExpr>(&statement)) {
      walk(loop->getCommonExpr()->getSourceExpr());
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* decl : declarations->decls()) walk_calls_of_get(*decl);
    }
  }

  /// A structured binding of a tuple calls `get` for each of its names.
  void walk_calls_of_get(const clang::Decl& decl) {
    const auto* parts = dyn_cast<clang::DecompositionDecl>(&decl);
    if (parts == nullptr) return;
    for (const clang::BindingDecl* part : parts->flat_bindings()) {
      if (const clang::VarDecl* holder = part->getHoldingVar()) walk(holder->getInit());
    }
  }

  const Unit& unit_;
  llvm::function_ref<void(const Step&)> note_;
  llvm::DenseSet<const Stmt*> left_out_;
  std::vector<const Stmt*> ancestry_;
};

}  // namespace

const clang::VarDecl* Step::named_global() const {
  const clang::ValueDecl* decl = nullptr;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(**this)) {
    if (name->isNonOdrUse() != clang::NOUR_Unevaluated) decl = name->getDecl();
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(**this)) {
    decl = member->getMemberDecl();
  }
  const auto* variable = dyn_cast_or_null<clang::VarDecl>(decl);
  return variable != nullptr && !variable->hasLocalStorage() ? variable : nullptr;
}

void Step::note(std::optional<Reason>& fact, Reason::Kind kind,
                const clang::NamedDecl* subject) const {
  if (fact) return;
  const auto* expression = dyn_cast<Expr>(**this);
  fact = unit.map.reason_at(expression ? expression->getExprLoc() : (**this)->getBeginLoc(), kind,
                            subject != nullptr ? display_name(*subject) : "");
}

FunctionEffects effects_of(const clang::FunctionDecl& function, const Unit& unit) {
  return walk_steps(function, unit, note_all);
}

FunctionEffects walk_steps(const clang::FunctionDecl& function, const Unit& unit,
                           llvm::function_ref<void(const Step&)> note) {
  Walker walker(unit, note);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* part : constructor->inits()) {
      walker.is_member_initializer = part->isWritten();
      walker.walk(part->getInit());
      if (part->isAnyMemberInitializer()) note_initialization(*part, walker.effects);
    }
    walker.is_member_initializer = false;
  }
  walker.walk(function.getBody());
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
    const clang::CXXRecordDecl& record = *destructor->getParent();
    for (const clang::FieldDecl* field : record.fields()) {
      if (!record.isUnion())
        note_destruction(field->getType(), field->getLocation(), unit, walker.effects);
    }
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      note_destruction(base.getType(), base.getBeginLoc(), unit, walker.effects);
    }
  }
  return std::move(walker.effects);
}

FunctionEffects effects_of(const Expr& expression, const Unit& unit,
                           llvm::ArrayRef<const Expr*> left_out) {
  Walker walker(unit, note_all, left_out);
  walker.walk(&expression);
  return std::move(walker.effects);
}

FunctionEffects effects_of_destroying(clang::QualType type, const Unit& unit) {
  FunctionEffects effects;
  note_destruction(type, {}, unit, effects);
  return effects;
}

}  // namespace cuctor

#include "analysis/objects/function_scope.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::Stmt;

/// The first statement in `statement` by which a thread can leave it early.
const Stmt* find_jump(const Stmt* statement) {
  if (statement == nullptr || isa<clang::LambdaExpr>(statement)) return nullptr;
  if (isa<clang::ReturnStmt, clang::GotoStmt, clang::IndirectGotoStmt, clang::LabelStmt>(
          statement)) {
    return statement;
  }
  for (const Stmt* child : statement->children()) {
    if (const Stmt* jump = find_jump(child)) return jump;
  }
  return nullptr;
}

void check_barriers(const clang::FunctionDecl& function, Ancestry ancestry, const Unit& unit,
                    LocalScope& scope) {
  const auto note = [&](std::optional<Reason>& fact, const Stmt* jump) {
    if (jump != nullptr && !fact) {
      fact = unit.map.reason_at(jump->getBeginLoc(), Reason::early_jump);
    }
  };
  if (side_of(function, unit) != Side::kernel) {
    scope.divergent_entry = unit.map.reason_at(function.getLocation(), Reason::not_in_kernel);
    return;
  }
  for (size_t level = 0; level + 1 < ancestry.size(); ++level) {
    const auto* block = dyn_cast<clang::CompoundStmt>(ancestry[level]);
    if (block == nullptr) {
      scope.divergent_entry =
          unit.map.reason_at(ancestry[level]->getBeginLoc(), Reason::under_condition);
      return;
    }
    bool is_before = true;
    for (const Stmt* sibling : block->body()) {
      if (sibling == ancestry[level + 1]) {
        is_before = false;
      } else if (is_before) {
        note(scope.divergent_entry, find_jump(sibling));
      } else if (level + 2 == ancestry.size() && !isa<clang::ReturnStmt>(sibling)) {
        note(scope.divergent_exit, find_jump(sibling));
      }
    }
  }
}

/// Looks for a name that is not yet declared at some point.
class LaterNames : public clang::DynamicRecursiveASTVisitor {
 public:
  LaterNames(clang::SourceLocation point, const clang::SourceManager& manager)
      : point_(point), manager_(manager) {}

  bool VisitDeclRefExpr(clang::DeclRefExpr* name) override {
    return is_known(name->getFoundDecl());
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc type) override { return is_known(type.getDecl()); }
  bool VisitTagTypeLoc(clang::TagTypeLoc type) override { return is_known(type.getDecl()); }
  bool VisitUsingTypeLoc(clang::UsingTypeLoc type) override { return is_known(type.getDecl()); }
  bool VisitCXXThisExpr(clang::CXXThisExpr* /*self*/) override { return false; }
  bool VisitPredefinedExpr(clang::PredefinedExpr* /*name*/) override { return false; }

 private:
  bool is_known(const clang::Decl* decl) const {
    const clang::SourceLocation declared = decl->getCanonicalDecl()->getLocation();
    return declared.isInvalid() || manager_.isBeforeInTranslationUnit(declared, point_);
  }

  clang::SourceLocation point_;
  const clang::SourceManager& manager_;
};

const clang::FunctionDecl& function_of(const clang::VarDecl& variable) {
  return cast<clang::FunctionDecl>(*variable.getParentFunctionOrMethod());
}

}  // namespace

LocalScope local_scope_of(const ObjectIndex::Variable& variable, const Unit& unit) {
  const clang::FunctionDecl& function = function_of(*variable.decl);
  LocalScope scope;
  scope.also_on_host = body_side_of(function, unit) == Side::both;
  if (memory_of(*variable.decl, unit) == Memory::shared) {
    check_barriers(function, variable.ancestry, unit, scope);
  }
  return scope;
}

const clang::Decl* independent_of(const clang::VarDecl& variable, const Unit& unit) {
  if (variable.isTemplated() || body_side_of(function_of(variable), unit) == Side::both) {
    return nullptr;
  }
  const clang::Decl* outermost = &variable;
  while (!outermost->getLexicalDeclContext()->getRedeclContext()->isFileContext()) {
    outermost = cast<clang::Decl>(outermost->getLexicalDeclContext());
  }
  // Names are looked up in a function's own scope, which an out-of-line definition is not in.
  if (outermost->isOutOfLine()) return nullptr;
  LaterNames later(outermost->getBeginLoc(), unit.map.manager());
  const bool is_independent = later.TraverseTypeLoc(variable.getTypeSourceInfo()->getTypeLoc()) &&
                              later.TraverseStmt(const_cast<clang::Expr*>(variable.getInit()));
  return is_independent ? outermost : nullptr;
}

bool is_set_up_by_hand(clang::QualType type, const Unit& unit) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !unit.map.in_toolchain(*record)) return false;
  const std::string name = record->getQualifiedNameAsString();
  constexpr llvm::StringRef kin[] = {"barrier", "pipeline", "semaphore",
                                     "latch",   "cub::",    "cooperative_groups::"};
  return llvm::any_of(kin,
                      [&](llvm::StringRef word) { return llvm::StringRef(name).contains(word); });
}

}  // namespace cuctor

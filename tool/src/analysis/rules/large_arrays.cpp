#include "analysis/rules/large_arrays.h"

#include <clang/AST/ASTMutationListener.h>
#include <llvm/ADT/ScopeExit.h>

namespace cuctor {
namespace {

using clang::APValue;
using clang::ASTContext;
using clang::Expr;

bool evaluate_once(Expr& expression, const ASTContext& ast, APValue& value);

/// The elements that an initializer does not list share one value.
bool evaluate_array(Expr& expression, const ASTContext& ast, APValue& value) {
  const clang::QualType type = expression.getType();
  const clang::ConstantArrayType& array = *ast.getAsConstantArrayType(type);
  auto* list = dyn_cast<clang::InitListExpr>(&expression);
  const unsigned listed = list != nullptr ? list->getNumInits() : 0;
  value = APValue(APValue::UninitArray(), listed, array.getLimitedSize());
  for (unsigned i = 0; i != listed; ++i) {
    if (!evaluate_once(*list->getInit(i), ast, value.getArrayInitializedElt(i))) return false;
  }
  if (!value.hasArrayFiller()) return true;
  if (list != nullptr) return evaluate_once(*list->getArrayFiller(), ast, value.getArrayFiller());
  // One call of a constructor stands for all the elements.
  expression.setType(array.getElementType());
  const llvm::scope_exit restore([&] { expression.setType(type); });
  return evaluate_once(expression, ast, value.getArrayFiller());
}

/// What initializes each member of a class with no base, if nothing else does.
std::vector<Expr*> member_initializers(Expr& expression) {
  std::vector<Expr*> parts;
  const clang::CXXRecordDecl* record = expression.getType()->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || record->getNumBases() != 0) return parts;
  if (auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    if (!list->isTransparent()) llvm::append_range(parts, list->inits());
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    const clang::CXXConstructorDecl& constructor = *construction->getConstructor();
    if (construction->getNumArgs() != 0 || !constructor.isConstexpr() ||
        !constructor.hasTrivialBody())
      return parts;
    for (const clang::CXXCtorInitializer* each : constructor.inits()) {
      if (each->isMemberInitializer()) parts.push_back(each->getInit());
    }
  }
  if (parts.size() != llvm::range_size(record->fields())) parts.clear();
  return parts;
}

bool evaluate_once(Expr& expression, const ASTContext& ast, APValue& value) {
  if (expression.isValueDependent()) return false;
  if (is_large(expression.getType(), ast)) {
    if (auto* full = dyn_cast<clang::FullExpr>(&expression))
      return evaluate_once(*full->getSubExpr(), ast, value);
    if (auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&expression))
      return evaluate_once(*member->getExpr(), ast, value);
    if (expression.getType()->isArrayType() &&
        isa<clang::InitListExpr, clang::CXXConstructExpr>(expression))
      return evaluate_array(expression, ast, value);
    if (const std::vector<Expr*> parts = member_initializers(expression); !parts.empty()) {
      value = APValue(APValue::UninitStruct(), 0, parts.size());
      return llvm::all_of(llvm::enumerate(parts), [&](const auto& part) {
        return evaluate_once(*part.value(), ast, value.getStructField(part.index()));
      });
    }
  }
  Expr::EvalResult result;
  if (!expression.EvaluateAsConstantExpr(result, ast)) return false;
  value = std::move(result.Val);
  return true;
}

/// Clang evaluates no initializer of an automatic variable. So a large global passes for one, from
/// its name until the next declaration.
class LargeArrays : public clang::ASTConsumer, public clang::ASTMutationListener {
  clang::ASTMutationListener* GetASTMutationListener() override { return this; }

  void AddedVisibleDecl(const clang::DeclContext* /*scope*/, const clang::Decl* decl) override {
    if (hidden_ != nullptr && hidden_->hasInit()) reveal();
    // The listener gets no other than const declarations.
    auto* variable = const_cast<clang::VarDecl*>(dyn_cast<clang::VarDecl>(decl));
    if (variable == nullptr || hidden_ != nullptr || variable->isInvalidDecl() ||
        variable->isTemplated() || variable->isStaticDataMember() || variable->isConstexpr() ||
        variable->hasExternalStorage() || !is_large(variable->getType(), variable->getASTContext()))
      return;
    // This fixes its linkage, which depends on the storage class.
    variable->getLinkageInternal();
    // Clang would also evaluate it to learn whether it may be left out of the program.
    variable->addAttr(clang::UsedAttr::CreateImplicit(variable->getASTContext()));
    storage_ = variable->getStorageClass();
    variable->setStorageClass(clang::SC_Auto);
    hidden_ = variable;
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef /*group*/) override {
    if (hidden_ != nullptr && (hidden_->hasInit() || hidden_->isInvalidDecl())) reveal();
    return true;
  }

  void reveal() {
    clang::VarDecl& variable = *std::exchange(hidden_, nullptr);
    variable.setStorageClass(storage_);
    llvm::erase_if(variable.getAttrs(), [](const clang::Attr* each) {
      return isa<clang::UsedAttr>(each) && each->isImplicit();
    });
    if (!variable.hasInit()) return;
    const ASTContext& ast = variable.getASTContext();
    clang::EvaluatedStmt& known = *variable.ensureEvaluatedStmt();
    APValue value;
    known.WasEvaluated = true;
    known.HasConstantInitialization = evaluate_once(*variable.getInit(), ast, value);
    if (!known.HasConstantInitialization) return;
    known.Evaluated = std::move(value);
    ast.addDestruction(&known.Evaluated);
  }

  clang::VarDecl* hidden_ = nullptr;
  clang::StorageClass storage_ = clang::SC_None;
};

}  // namespace

bool is_large(clang::QualType type, const ASTContext& ast) {
  constexpr int64_t least_bytes = 64 << 10;
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || type->isDependentType() || type->isIncompleteType() ||
      record->isInvalidDecl() || ast.getTypeSizeInChars(type).getQuantity() < least_bytes)
    return false;
  return type->isArrayType() || llvm::any_of(record->fields(), [&](const clang::FieldDecl* field) {
           return is_large(field->getType(), ast);
         });
}

std::unique_ptr<clang::ASTConsumer> make_large_array_consumer() {
  return std::make_unique<LargeArrays>();
}

}  // namespace cuctor

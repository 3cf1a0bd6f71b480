#include "analysis/effects/function_effects.h"

#include <llvm/ADT/Hashing.h>

#include "analysis/layout/type_layout.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/folded_constants.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::SourceLocation;
using clang::Stmt;
using clang::VarDecl;

class Summarizer {
 public:
  explicit Summarizer(const Unit& unit, llvm::ArrayRef<const Expr*> left_out = {})
      : unit_(unit), left_out_(left_out.begin(), left_out.end()) {}

  Summary finish() {
    const SourceLocation cast = summary_.addresses.any_made_a_number;
    if (cast.isValid() && unit_.map.origin_of(cast) == Source::Origin::user) {
      note(summary_.impurity, cast, "it makes a number of an address");
    }
    return std::move(summary_);
  }

  void walk(const Stmt* statement) {
    if (statement == nullptr || left_out_.contains(statement)) return;
    if (const auto* list = dyn_cast<clang::InitListExpr>(statement)) {
      if (!list->isSemanticForm()) statement = list->getSemanticForm();
    }
    // Clang leaves some expressions without a type, after an error.
    if (isa<Expr>(statement) && cast<Expr>(statement)->getType().isNull()) return;
    ancestry_.push_back(statement);
    hash(*statement);
    note_address_facts(ancestry_, unit_, summary_.addresses);
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      visit(*expression);
      note_indirect_access(*expression);
    } else if (const auto* assembly = dyn_cast<clang::GCCAsmStmt>(statement)) {
      // An empty one, or a comment, is only a barrier to the optimizer.
      const std::string text = assembly->getAsmString();
      if (!text.empty() && text.front() != '#')
        note(summary_.impurity, assembly->getAsmLoc(), "it has inline assembly");
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* local : declarations->decls()) {
        if (isa<VarDecl>(local)) destroy(cast<VarDecl>(local)->getType(), local->getLocation());
      }
    }
    walk_children(*statement);
    ancestry_.pop_back();
  }

  void destroy(QualType type, SourceLocation location) {
    if (has_empty_destructor(type, unit_)) return;
    call(type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl()->getDestructor(), location);
  }

  void load(QualType type) { summary_.loads.insert(type.getCanonicalType().getTypePtr()); }

 private:
  void walk_children(const Stmt& statement) {
    if (isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(statement)) return;
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&statement)) {
      // The body counts where it is called.
      for (const Expr* capture : lambda->capture_inits()) walk(capture);
      return;
    }
    for (const Stmt* child : statement.children()) walk(child);
    // These are evaluated here, but are no children.
    if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&statement)) {
      walk(argument->getExpr());
    } else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&statement)) {
      walk(member->getExpr());
    } else if (const auto* list = dyn_cast<clang::InitListExpr>(&statement)) {
      walk(list->getArrayFiller());
    } else if (const auto* loop = dyn_cast<clang::ArrayInitLoopExpr>(&statement)) {
      walk(loop->getCommonExpr()->getSourceExpr());
    }
  }

  void visit(const Expr& expression) {
    const SourceLocation location = expression.getExprLoc();
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
      if (name->isNonOdrUse() != clang::NOUR_Unevaluated) visit_name(*name->getDecl(), location);
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
      visit_name(*member->getMemberDecl(), location);
    } else if (const auto* invocation = dyn_cast<clang::CallExpr>(&expression)) {
      visit_call(*invocation);
    } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
      call(construction->getConstructor(), location);
      call_library_virtuals(*construction->getConstructor()->getParent(), location);
    } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&expression)) {
      call(inherited->getConstructor(), location);
    } else if (isa<clang::CXXBindTemporaryExpr>(expression)) {
      if (!becomes_the_object()) destroy(expression.getType(), location);
    } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression)) {
      const FunctionDecl* allocator = allocation->getOperatorNew();
      call(allocator, location);
      if (allocator != nullptr && !allocator->isReservedGlobalPlacementOperator()) {
        note(summary_.allocation, location, "its construction allocates with 'new'");
      }
    } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(&expression)) {
      call(deletion->getOperatorDelete(), location);
      if (!deletion->getDestroyedType().isNull()) destroy(deletion->getDestroyedType(), location);
    } else if (isa<clang::CXXThrowExpr, clang::CXXTypeidExpr, clang::CXXDynamicCastExpr>(
                   expression)) {
      note(summary_.host_only, location,
           "device code has no exceptions or run-time type information");
    } else if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) {
      note_upcast(*conversion);
      note_virtual_base(*conversion);
      if (conversion->getCastKind() == clang::CK_IntegralToPointer &&
          !unit_.map.manager().isInSystemHeader(location)) {
        note(summary_.impurity, location, "it makes a pointer of a number");
      }
    } else if (const auto* text = dyn_cast<clang::StringLiteral>(&expression)) {
      if (llvm::any_of(llvm::seq(text->getLength()),
                       [&](size_t i) { return !text->getCodeUnit(i); })) {
        note_text(text->getType());
      }
    }
  }

  /// Whether the temporary being visited initializes what the whole expression does.
  bool becomes_the_object() const {
    return llvm::all_of(ancestry_, [](const Stmt* outer) {
      return isa<clang::CXXBindTemporaryExpr, clang::FullExpr, clang::InitListExpr,
                 clang::ParenExpr, clang::CastExpr>(outer);
    });
  }

  void visit_name(const clang::ValueDecl& decl, SourceLocation location) {
    if (const auto* function = dyn_cast<FunctionDecl>(&decl)) return call(function, location);
    const auto* variable = dyn_cast<VarDecl>(&decl);
    if (variable == nullptr || variable->hasLocalStorage()) return;
    const std::string name = quote(display_name(*variable));
    const QualType type = variable->getType();
    const bool is_const = unit_.ast.getBaseElementType(type).isConstQualified();
    const clang::APValue* value = is_const ? constant_value(*variable) : nullptr;
    if (value != nullptr && !unit_.map.in_toolchain(*variable)) {
      mix(value->getAsString(unit_.ast, type));
    }

    const std::optional<Memory> memory = memory_of(*variable, unit_);
    if ((!memory || variable->isLocalVarDecl()) && !is_fixed(*variable)) {
      note(summary_.impurity, location,
           "it uses " + name + ", whose value is not fixed at compile time");
      summary_.reads_host_state |= !memory && !unit_.map.in_toolchain(*variable);
    }
    if (has_mark(*variable, "device_builtin") || memory == Memory::shared) {
      note(summary_.device_only, location, name + " exists only on the device");
    } else if (memory && variable->isLocalVarDecl()) {
      if (!is_const) note(summary_.function_static, location, "it uses the static " + name);
    } else if (memory) {
      if (const std::optional<Treatment> treatment = treatment_of(ancestry_, unit_)) {
        summary_.mentions.push_back(
            {key_of(*variable, unit_), treatment->access, unit_.map.place_of(location)});
      }
    } else {
      visit_host_variable(*variable, is_const, value, location);
    }
  }

  void visit_host_variable(const VarDecl& variable, bool is_const, const clang::APValue* value,
                           SourceLocation location) {
    const QualType type = variable.getType();
    if (value == nullptr || !type->isArithmeticType()) summary_.host_variables.push_back(&variable);
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const bool is_tag =
        is_const && record != nullptr && record->hasDefinition() && record->isEmpty();
    if (is_tag || (value != nullptr && is_folded(variable, *value, ancestry_, unit_))) return;
    note(summary_.host_only, location, quote(display_name(variable)) + " is a host variable");
    if (unit_.map.in_toolchain(variable)) return;
    if (is_const && !type->isPointerType()) note_text(type);
    if (!variable.hasDefinition()) note_unseen_bytes(type);
  }

  void visit_call(const clang::CallExpr& invocation) {
    const FunctionDecl* callee = invocation.getDirectCallee();
    if (callee == nullptr) {
      const QualType target = invocation.getCallee()->getType()->getPointeeType();
      if (!isa<clang::CXXPseudoDestructorExpr>(invocation.getCallee()->IgnoreParens())) {
        summary_.indirect_calls.push_back(target.isNull() ? nullptr : target.getTypePtr());
        note(summary_.impurity, invocation.getExprLoc(), "it calls a function through a pointer");
      }
      return;
    }
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    if (method != nullptr && method->getOverloadedOperator() == clang::OO_Call &&
        method->getParent()->isInStdNamespace() && method->getParent()->getName() == "function") {
      summary_.indirect_calls.push_back(nullptr);
    }
    if (callee->getIdentifier() != nullptr && callee->isExternC() &&
        callee->getName() == "malloc") {
      note(summary_.allocation, invocation.getExprLoc(), "its construction calls 'malloc'");
    }
    if (callee->isDefined()) return;
    if (!unit_.map.manager().isInSystemHeader(callee->getLocation()))
      note_unseen_bytes(callee->getReturnType());
    // Code that cannot be seen is taken to use whatever it is handed.
    for (const Expr* argument : invocation.arguments()) {
      const QualType passed =
          argument->isGLValue() ? argument->getType() : argument->getType()->getPointeeType();
      if (passed.isNull()) continue;
      const QualType written = argument->IgnoreParenCasts()->getType();
      const bool is_pointer = !argument->isGLValue() && written->isPointerType();
      access(is_pointer ? written->getPointeeType() : written,
             passed.isConstQualified() ? Access::read : Access::write);
    }
  }

  /// Records reads and writes of objects that the code reaches without naming them.
  void note_indirect_access(const Expr& expression) {
    if (whole_of(&expression) != &expression) return;
    QualType type = expression.getType();
    const auto* member = dyn_cast<clang::MemberExpr>(&expression);
    if (const Expr* pointer = pointer_behind(&expression)) {
      // What a method does to its own object is recorded where the method is called.
      if (isa<clang::CXXThisExpr>(pointer->IgnoreParenImpCasts())) return;
      type = pointer->getType()->getPointeeType();
      if (type.isNull()) return;
      if (const auto* method =
              member ? dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl()) : nullptr) {
        return access(type, method->isConst() ? Access::read : Access::write);
      }
    } else {
      const auto* name = dyn_cast<clang::DeclRefExpr>(&expression);
      const clang::ValueDecl* decl = name     ? name->getDecl()
                                     : member ? member->getMemberDecl()
                                              : nullptr;
      const bool is_reference =
          decl != nullptr ? decl->getType()->isReferenceType() : isa<clang::CallExpr>(expression);
      if (!is_reference || !expression.isGLValue()) return;
    }
    if (const std::optional<Treatment> treatment = treatment_of(ancestry_, unit_)) {
      access(type, treatment->access);
    }
  }

  void note_upcast(const clang::CastExpr& conversion) {
    if (conversion.getCastKind() != clang::CK_DerivedToBase ||
        !conversion.getType()->isPointerType())
      return;
    const QualType base = conversion.getType()->getPointeeType();
    const QualType derived = conversion.getSubExpr()->getType()->getPointeeType();
    if (unit_.ast.getTypeSizeInCharsIfKnown(derived) != unit_.ast.getTypeSizeInCharsIfKnown(base)) {
      summary_.upcasts.insert(base.getCanonicalType().getTypePtr());
    }
  }

  /// Only the object itself can tell where its virtual base lies.
  void note_virtual_base(const clang::CastExpr& conversion) {
    const auto is_virtual = [](const clang::CXXBaseSpecifier* base) { return base->isVirtual(); };
    if (llvm::none_of(conversion.path(), is_virtual)) return;
    const QualType source = conversion.getSubExpr()->getType();
    load(source->isPointerType() ? source->getPointeeType() : source);
  }

  void access(QualType type, Access kind) {
    if (kind != Access::address) load(type);
    if (kind == Access::write) summary_.stores.insert(type.getCanonicalType().getTypePtr());
  }

  void call(const FunctionDecl* callee, SourceLocation location) {
    if (callee == nullptr || callee->isTrivial()) return;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    summary_.calls.push_back({callee, location, method != nullptr && method->isVirtual()});
    // A lambda without captures is called through the pointer that it converts to.
    if (isa<clang::CXXConversionDecl>(callee) && method->getParent()->isLambda()) {
      call(method->getParent()->getLambdaCallOperator(), location);
    }
  }

  /// The C++ library calls these out of sight, as `std::thread` does to run its function.
  void call_library_virtuals(const clang::CXXRecordDecl& record, SourceLocation location) {
    if (!record.isPolymorphic() || !unit_.map.in_toolchain(record) ||
        record.getTemplateSpecializationKind() != clang::TSK_ImplicitInstantiation)
      return;
    for (const clang::CXXMethodDecl* method : record.methods()) {
      if (method->isVirtual()) call(method, location);
    }
  }

  void note(std::optional<Note>& fact, SourceLocation location, const llvm::Twine& text) const {
    if (!fact) fact = unit_.map.note_at(location, text);
  }

  /// A pointer to characters may lead into a constant of this type, and on past any zero in it.
  void note_text(QualType type) {
    if (type->isIncompleteArrayType() && !type->getBaseElementTypeUnsafe()->isAnyCharacterType())
      return;
    const bool has_size = is_usable(type) && !type->isIncompleteArrayType();
    summary_.text_extent = std::max<uint64_t>(
        summary_.text_extent,
        has_size ? unit_.ast.getTypeSizeInChars(type).getQuantity() : unknown_text_extent);
  }

  /// From another file, a pointer to `char` is taken for a string, and one to bytes for a table.
  void note_unseen_bytes(QualType pointer) {
    const QualType target = pointer->getPointeeType();
    if (!target.isNull() && (target->isSpecificBuiltinType(clang::BuiltinType::UChar) ||
                             target->isSpecificBuiltinType(clang::BuiltinType::SChar))) {
      summary_.text_extent = unknown_text_extent;
    }
  }

  template <class... Values>
  void mix(const Values&... values) {
    summary_.fingerprint = llvm::hash_combine(summary_.fingerprint, values...);
  }

  /// Implicit nodes are left out, as they follow from library code that may differ harmlessly.
  void hash(const Stmt& statement) {
    const auto* expression = dyn_cast<Expr>(&statement);
    if (expression != nullptr && expression->IgnoreImplicit() != expression) return;
    mix(statement.getStmtClass());
    if (expression == nullptr || expression->isValueDependent()) return;
    if (const auto* builtin = expression->getType()->getAs<clang::BuiltinType>()) {
      mix(builtin->getKind());
    }
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression)) {
      mix(binary->getOpcode());
    } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression)) {
      mix(unary->getOpcode());
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) {
      mix(member->getMemberDecl()->getNameAsString());
    } else if (const auto* text = dyn_cast<clang::StringLiteral>(expression)) {
      mix(text->getBytes());
    } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
      mix(name->getDecl()->getNameAsString());
    }
    // Literals, enumerators, `sizeof` and traits.
    clang::Expr::EvalResult result;
    if ((statement.children().empty() || isa<clang::UnaryExprOrTypeTraitExpr>(statement)) &&
        expression->isPRValue() && expression->getType()->isScalarType() &&
        expression->EvaluateAsRValue(result, unit_.ast)) {
      if (result.Val.isInt()) mix(llvm::hash_value(result.Val.getInt()));
      if (result.Val.isFloat()) mix(llvm::hash_value(result.Val.getFloat()));
    }
  }

  const Unit& unit_;
  llvm::DenseSet<const Stmt*> left_out_;
  Summary summary_;
  std::vector<const Stmt*> ancestry_;
};

}  // namespace

Summary summarize(const FunctionDecl& function, const Unit& unit) {
  Summarizer summarizer(unit);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* part : constructor->inits())
      summarizer.walk(part->getInit());
  }
  summarizer.walk(function.getBody());
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
    const clang::CXXRecordDecl& record = *destructor->getParent();
    for (const clang::FieldDecl* field : record.fields()) {
      if (!record.isUnion()) summarizer.destroy(field->getType(), field->getLocation());
    }
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      summarizer.destroy(base.getType(), base.getBeginLoc());
    }
  }
  return summarizer.finish();
}

Summary summarize(const Expr& expression, const Unit& unit, llvm::ArrayRef<const Expr*> left_out) {
  Summarizer summarizer(unit, left_out);
  summarizer.walk(&expression);
  if (expression.isGLValue()) summarizer.load(expression.getType());
  return summarizer.finish();
}

Summary summarize_destruction(QualType type, const Unit& unit) {
  Summarizer summarizer(unit);
  summarizer.destroy(type, {});
  return summarizer.finish();
}

}  // namespace cuctor

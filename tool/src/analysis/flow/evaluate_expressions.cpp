// The part of the Evaluator that follows expressions.

#include <clang/AST/ASTLambda.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/effects/calls.h"
#include "analysis/flow/evaluator.h"
#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::Expr;
using clang::QualType;
using clang::SourceLocation;
using clang::Stmt;
using clang::VarDecl;

/// The expression that `wrapper` only stands for, or null.
const Expr* wrapped_by(const Expr* wrapper) {
  if (const auto* parens = dyn_cast<clang::ParenExpr>(wrapper)) return parens->getSubExpr();
  if (const auto* full = dyn_cast<clang::FullExpr>(wrapper)) return full->getSubExpr();
  if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(wrapper))
    return bound->getSubExpr();
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(wrapper))
    return argument->getExpr();
  if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(wrapper)) return member->getExpr();
  if (const auto* opaque = dyn_cast<clang::OpaqueValueExpr>(wrapper))
    return opaque->getSourceExpr();
  const auto* conversion = dyn_cast<clang::CastExpr>(wrapper);
  const bool is_plain =
      conversion != nullptr && llvm::is_contained({clang::CK_NoOp, clang::CK_ConstructorConversion,
                                                   clang::CK_UserDefinedConversion},
                                                  conversion->getCastKind());
  return is_plain ? conversion->getSubExpr() : nullptr;
}

bool makes_an_object(const Expr* expression) {
  return isa<clang::CXXConstructExpr, clang::CXXInheritedCtorInitExpr, clang::InitListExpr,
             clang::CXXParenListInitExpr, clang::LambdaExpr, clang::CallExpr>(expression);
}

/// The member that each entry of an aggregate's braces sets. Empty unless that is plain to see.
llvm::SmallVector<const clang::FieldDecl*> fields_listed_by(const Expr& initializer) {
  const auto* list = dyn_cast<clang::InitListExpr>(&initializer);
  const clang::CXXRecordDecl* record = initializer.getType()->getAsCXXRecordDecl();
  if (list == nullptr || record == nullptr || list->isTransparent() || record->getNumBases() != 0 ||
      record->getNumFields() != list->getNumInits())
    return {};
  return {record->field_begin(), record->field_end()};
}

/// Whether the result of `operation` may lie before or after what its pointer operand points to.
bool moves_pointer(const Expr& operation) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(&operation);
  return isa<clang::ArraySubscriptExpr>(operation) || (binary != nullptr && binary->isAdditiveOp());
}

}  // namespace

void Evaluator::copy_out(const Expr& expression) {
  Pointers value = evaluate(&expression);
  if (expression.isGLValue()) value = read(value, expression.getType(), expression.getExprLoc());
  memory_.touch(memory_.closure(value), Touch::read, expression.getExprLoc());
}

void Evaluator::initialize(const Pointers& target, const Expr* initializer) {
  if (initializer == nullptr || initializer->getType().isNull()) return;
  const SourceLocation where = initializer->getExprLoc();
  if (const auto* list = dyn_cast<clang::InitListExpr>(initializer);
      list && !list->isSemanticForm())
    initializer = list->getSemanticForm();
  const Expr* inner = initializer->getType()->isScalarType() ? nullptr : wrapped_by(initializer);

  if (inner != nullptr) {
    initialize(target, inner);
  } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(initializer)) {
    construct(target, *construction);
  } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(initializer)) {
    Slots slots = {{}, target};
    for (const size_t index : llvm::seq(function_->getNumParams()))
      slots.push_back({{regions_.argument(first_parameter_slot + index)}});
    call(*inherited->getConstructor(), slots, inherited, where);
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(initializer)) {
    call(target, *invocation);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(initializer)) {
    for (const Expr* capture : lambda->capture_inits()) initialize(target, capture);
  } else if (makes_an_object(initializer)) {
    llvm::SmallVector<const clang::FieldDecl*> fields = fields_listed_by(*initializer);
    const size_t earlier_launches = launches_;
    for (const auto& [index, child] : llvm::enumerate(initializer->children())) {
      const auto* part = cast_or_null<Expr>(child);
      // A default member initializer's `this` is the aggregate.
      const llvm::SaveAndRestore self(
          this_, isa_and_nonnull<clang::CXXDefaultInitExpr>(part) ? target : this_);
      initialize(index < fields.size() ? with_field(target, fields[index]) : target, part);
    }
    if (const auto* list = dyn_cast<clang::InitListExpr>(initializer))
      initialize(target, list->getArrayFiller());
    if (launches_ != earlier_launches) add(held_across_launch_, memory_.load(target));
  } else if (isa<clang::ConditionalOperator>(initializer) && initializer->isPRValue()) {
    for (const Stmt* operand : initializer->children()) initialize(target, cast<Expr>(operand));
  } else {
    memory_.store(target, evaluate(initializer), where);
  }
}

Pointers Evaluator::read(const Pointers& from, QualType type, SourceLocation where) {
  memory_.touch(from, Touch::read, where);
  return holds_pointer(type) ? memory_.load(from) : Pointers();
}

Pointers Evaluator::evaluate(const Expr* expression) {
  if (expression == nullptr || expression->getType().isNull() ||
      isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(expression))
    return {};
  ancestry_.push_back(expression);
  const llvm::scope_exit leave([&] { ancestry_.pop_back(); });
  const SourceLocation where = expression->getExprLoc();

  // It initializes nothing, or else a parameter.
  if (isa<clang::CXXBindTemporaryExpr>(expression)) {
    initialize(temporary(expression), expression);
    destroy(temporary(expression), expression->getType(), where);
    return memory_.load(temporary(expression));
  }
  if (const Expr* inner = wrapped_by(expression)) return evaluate(inner);
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(expression))
    return evaluate_name(*name->getDecl(), *name);
  if (const auto* member = dyn_cast<clang::MemberExpr>(expression)) return evaluate_member(*member);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(expression))
    return evaluate_cast(*conversion);
  if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(expression))
    return evaluate_new(*allocation);
  if (isa<clang::StringLiteral, clang::PredefinedExpr>(expression))
    return {{regions_.of(Region::Kind::constant)}};
  if (isa<clang::CXXThisExpr>(expression)) {
    // In a lambda it is a capture, by reference or by value.
    Pointers self = this_;
    if (function_ != nullptr && clang::isLambdaCallOperator(function_))
      add(self, memory_.load(this_));
    return self;
  }
  if (const auto* materialized = dyn_cast<clang::MaterializeTemporaryExpr>(expression)) {
    initialize(temporary(expression), materialized->getSubExpr());
    destroy(temporary(expression), expression->getType(), where);
    return temporary(expression);
  }
  if (makes_an_object(expression)) {
    const Pointers value = temporary(expression);
    initialize(value, expression);
    return memory_.load(value);
  }

  Slots operands;
  const size_t earlier_launches = launches_;
  for (const Stmt* child : expression->children()) {
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) {
      operands.push_back(evaluate(operand));
    } else if (const auto* block = dyn_cast_or_null<clang::CompoundStmt>(child);
               block && !block->body_empty()) {
      run(block);
      operands.push_back(evaluate(dyn_cast<Expr>(block->body_back())));
    }
  }
  if (launches_ != earlier_launches) hold_across_launch(operands);
  return evaluate_operator(*expression, operands);
}

Pointers Evaluator::evaluate_operator(const Expr& operation, llvm::ArrayRef<Pointers> operands) {
  const SourceLocation where = operation.getExprLoc();
  const auto* binary = dyn_cast<clang::BinaryOperator>(&operation);
  const auto* unary = dyn_cast<clang::UnaryOperator>(&operation);
  if (binary != nullptr && binary->isCommaOp()) return operands[1];
  if (binary != nullptr && binary->isPtrMemOp()) return with_field(operands[0], nullptr);
  if ((binary != nullptr && binary->isAssignmentOp()) ||
      (unary != nullptr && unary->isIncrementDecrementOp())) {
    memory_.touch(operands[0], Touch::write, where);
    if (binary != nullptr && !binary->isCompoundAssignmentOp()) {
      memory_.store(operands[0], operands[1], where);
      return operands[0];
    }
    const Pointers old = read(operands[0], operation.getType(), where);
    return operation.isGLValue() ? operands[0] : old;
  }

  Pointers all;
  for (const Pointers& operand : operands) add(all, operand);
  // Programs step from one member to the next, as in `(&v.x)[i]`.
  for (Pointer& pointer : all) {
    if (pointer.field == nullptr || pointer.field->getType()->isArrayType() ||
        !moves_pointer(operation))
      continue;
    pointer = {pointer.to, nullptr, pointer.is_untyped || !holds_pointer(pointer.field->getType())};
  }
  if (binary != nullptr && is_distance_from_this(*binary)) {
    memory_.touch(all, Touch::numbered, where);
  } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(&operation)) {
    evaluate_delete(*deletion, all);
  } else if (isa<clang::AtomicExpr>(operation)) {
    ++launches_;
    for (const Touch touch : {Touch::read, Touch::write}) memory_.touch(all, touch, where);
    if (holds_pointer(cast<clang::AtomicExpr>(operation).getValueType())) {
      add(all, memory_.load(all));
      memory_.store(operands[0], all, where);
    }
  } else if (isa<clang::CXXThrowExpr>(operation)) {
    memory_.store(Pointer{regions_.of(Region::Kind::outside)}, all, where);
  } else if (isa<clang::RecoveryExpr, clang::VAArgExpr>(operation)) {
    call_unseen({temporary(&operation), {}, all}, where, QualType(unit_.ast.VoidPtrTy));
    return {{regions_.of(Region::Kind::outside)}};
  }
  return operation.isGLValue() || holds_pointer(operation.getType()) ? all : Pointers();
}

Pointers Evaluator::evaluate_name(const clang::ValueDecl& decl, const Expr& use) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(&use);
  if (name != nullptr && name->isNonOdrUse() == clang::NOUR_Unevaluated) return {};
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&decl))
    expose(*function, use.getExprLoc());
  const auto* variable = dyn_cast<VarDecl>(&decl);
  // Its declaration may be in the code around a lambda, which need not capture it.
  if (name != nullptr && name->isNonOdrUse() == clang::NOUR_Constant && variable != nullptr &&
      variable->isLocalVarDecl() && variable->hasLocalStorage()) {
    if (constants_.insert(variable).second) initialize(temporary(variable), variable->getInit());
  } else if (name != nullptr && name->refersToEnclosingVariableOrCapture()) {
    Pointers capture = this_;
    add(capture, memory_.load(this_));
    return capture;
  }
  if (const auto* part = dyn_cast<clang::BindingDecl>(&decl)) return evaluate(part->getBinding());
  if (variable == nullptr)
    return use.isGLValue() ? Pointers{{regions_.of(Region::Kind::constant)}} : Pointers();

  Pointers place = temporary(variable);
  if (flows_.follows_shared_members() && memory_of(*variable, unit_) == Memory::shared) {
    place = {{regions_.global(*variable)}};
  } else if (memory_of(*variable, unit_) == Memory::shared && variable->hasExternalStorage()) {
    // All such declarations are views of the same bytes.
    place = {{regions_.global(*variable), nullptr, /*is_untyped=*/true}};
  } else if (variable->isNRVOVariable()) {
    place = {{regions_.argument(result_slot)}};
  } else if (variable->hasGlobalStorage()) {
    place = {{regions_.global(*variable, is_device_object(*variable, unit_) ? &use : nullptr)}};
  }
  return variable->getType()->isReferenceType() ? memory_.load(place) : place;
}

Pointers Evaluator::evaluate_member(const clang::MemberExpr& member) {
  const Pointers base = evaluate(member.getBase());
  const auto* field = dyn_cast<clang::FieldDecl>(member.getMemberDecl());
  if (field == nullptr) return evaluate_name(*member.getMemberDecl(), member);
  const Pointers place = with_field(base, field);
  return field->getType()->isReferenceType() ? read(place, field->getType(), member.getExprLoc())
                                             : place;
}

Pointers Evaluator::evaluate_cast(const clang::CastExpr& conversion) {
  Pointers operand = evaluate(conversion.getSubExpr());
  const SourceLocation where = conversion.getExprLoc();
  const QualType from = conversion.getSubExpr()->getType();
  const QualType to = conversion.getType();
  switch (conversion.getCastKind()) {
    case clang::CK_LValueToRValue:
      return read(operand, to, where);
    case clang::CK_BitCast:
      return reinterpret(operand, from->getPointeeType(), to->getPointeeType(), where);
    case clang::CK_LValueBitCast:
      return reinterpret(operand, from, to, where);
    case clang::CK_LValueToRValueBitCast:
      return read(reinterpret(operand, from, to, where), to, where);
    case clang::CK_PointerToIntegral:
      make_number(operand, conversion);
      return {};
    case clang::CK_IntegralToPointer:
      return memory_.load(Pointer{regions_.of(Region::Kind::untyped)});
    default:
      break;
  }
  // Only the object itself can tell where its virtual base lies, or what its class is.
  if (conversion.getCastKind() == clang::CK_Dynamic ||
      llvm::any_of(conversion.path(), std::mem_fn(&clang::CXXBaseSpecifier::isVirtual)))
    memory_.touch(operand, Touch::read, where);
  return conversion.isGLValue() || holds_pointer(to) ? operand : Pointers();
}

Pointers Evaluator::reinterpret(Pointers pointers, QualType from, QualType to,
                                SourceLocation where) {
  if (from.isNull() || to.isNull()) return pointers;
  if (!holds_pointer(from)) {
    for (Pointer& pointer : pointers) pointer.is_untyped = true;
  } else if (!holds_pointer(to)) {
    memory_.store(Pointer{regions_.of(Region::Kind::untyped)}, memory_.load(pointers), where);
    // As `atomicCAS` needs it: a number that is stored there becomes the pointer.
    if (from->isPointerType() && to->isIntegerType() && !to->isCharType())
      memory_.store(pointers, memory_.load(Pointer{regions_.of(Region::Kind::untyped)}), where);
  }
  return pointers;
}

void Evaluator::make_number(const Pointers& addresses, const Expr& conversion) {
  const SourceLocation where = conversion.getExprLoc();
  const std::optional<uint64_t> modulus = address_modulus(ancestry_, unit_);
  if (modulus == 1) return;
  // Libraries make numbers of addresses in order to align them.
  const Touch touch =
      !modulus        ? (is_users_code(function_, unit_) ? Touch::numbered : Touch::aligned_to_256)
      : modulus <= 16 ? Touch::aligned_to_16
      : modulus <= 64 ? Touch::aligned_to_64
                      : Touch::aligned_to_256;
  memory_.touch(addresses, touch, where);
  if (!modulus) memory_.store(Pointer{regions_.of(Region::Kind::untyped)}, addresses, where);
}

Pointers Evaluator::evaluate_new(const clang::CXXNewExpr& allocation) {
  const SourceLocation where = allocation.getExprLoc();
  if (const std::optional<const Expr*> count = allocation.getArraySize()) evaluate(*count);
  Slots slots = {temporary(&allocation), {}, {}};
  for (const Expr* argument : allocation.placement_arguments()) slots.push_back(evaluate(argument));
  const clang::FunctionDecl* allocator = allocation.getOperatorNew();
  Pointers target;
  if (allocator != nullptr && allocator->isReservedGlobalPlacementOperator()) {
    target = slots.back();
    memory_.touch(target, Touch::write, where);
  } else if (allocator != nullptr) {
    call(*allocator, slots, &allocation, where);
    target = memory_.load(slots[result_slot]);
  }
  initialize(target, allocation.getInitializer());
  return target;
}

void Evaluator::evaluate_delete(const clang::CXXDeleteExpr& deletion, const Pointers& target) {
  const SourceLocation where = deletion.getExprLoc();
  std::vector<const clang::FunctionDecl*> releases;
  if (const clang::CXXDestructorDecl* destructor = virtual_destructor_of(deletion)) {
    call_virtual(*destructor, {{}, target}, &deletion, where);
    releases = flows_.graph().deallocators_of(*destructor);
  } else {
    destroy(target, deletion.getDestroyedType(), where);
  }
  if (isa_and_nonnull<clang::CXXMethodDecl>(deletion.getOperatorDelete()))
    releases.push_back(deletion.getOperatorDelete());
  for (const clang::FunctionDecl* release : releases)
    call(*release, {{}, {}, target}, &deletion, where);
  for (const Touch touch : {Touch::write, Touch::freed}) memory_.touch(target, touch, where);
}

}  // namespace cuctor

// The part of the Evaluator that follows calls.

#include "analysis/effects/calls.h"
#include "analysis/flow/evaluator.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"

namespace cuctor {

using clang::CXXMethodDecl;
using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::SourceLocation;

void Evaluator::add_arguments(llvm::ArrayRef<const Expr*> arguments, Slots& slots,
                              llvm::SmallVectorImpl<QualType>& types) {
  const size_t earlier_launches = launches_;
  for (const Expr* argument : arguments) {
    slots.push_back(evaluate(argument));
    const QualType type = argument->getType();
    types.push_back(argument->isGLValue() ? unit_.ast.getPointerType(type) : type);
  }
  if (launches_ != earlier_launches) hold_across_launch(slots);
}

void Evaluator::construct(const Pointers& target, const clang::CXXConstructExpr& construction) {
  if (construction.isElidable()) {
    const Expr* source = construction.getArg(0)->IgnoreImpCasts();
    if (const auto* value = dyn_cast<clang::MaterializeTemporaryExpr>(source))
      source = value->getSubExpr();
    if (source->isPRValue()) return initialize(target, source);
  }
  Slots slots = {{}, target};
  llvm::SmallVector<QualType> types;
  add_arguments({construction.getArgs(), construction.getNumArgs()}, slots, types);
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  call(constructor, slots, &construction, construction.getExprLoc(), types);
  for (const CXXMethodDecl* method : library_virtuals(*constructor.getParent(), unit_))
    call(*method, {{}, target}, &construction, construction.getExprLoc());
}

void Evaluator::destroy(const Pointers& target, QualType type, SourceLocation where) {
  if (type.isNull() || has_empty_destructor(type, unit_)) return;
  const auto* destructor = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl()->getDestructor();
  if (destructor != nullptr) call(*destructor, {{}, target}, destructor, where);
}

void Evaluator::call(const Pointers& result, const clang::CallExpr& invocation) {
  const SourceLocation where = invocation.getExprLoc();
  const FunctionDecl* callee = invocation.getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const Expr* named = invocation.getCallee()->IgnoreParenImpCasts();
  const auto* member = dyn_cast<clang::MemberExpr>(named);
  llvm::ArrayRef<const Expr*> arguments(invocation.getArgs(), invocation.getNumArgs());
  const Expr* object = member != nullptr && method != nullptr ? member->getBase() : nullptr;
  if (method != nullptr && isa<clang::CXXOperatorCallExpr>(invocation))
    object = arguments.consume_front();

  Slots slots = {result, evaluate(callee != nullptr ? object : invocation.getCallee())};
  llvm::SmallVector<QualType> types;
  add_arguments(arguments, slots, types);

  if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(&invocation)) {
    // The host does nothing with a kernel's arguments but copy them. A child kernel can follow
    // them.
    for (const Expr* size : launch->getConfig()->arguments()) evaluate(size);
    ++launches_;
    if (function_ != nullptr && body_side_of(*function_, unit_) != Side::host)
      call_unseen(slots, where, types);
  } else if (callee != nullptr) {
    const bool is_virtual = method != nullptr && method->isVirtual() && object != nullptr &&
                            (member == nullptr || !member->hasQualifier());
    const CXXMethodDecl* known =
        is_virtual ? method->getDevirtualizedMethod(object, false) : nullptr;
    if (is_virtual && known == nullptr) return call_virtual(*method, slots, &invocation, where);
    call(known != nullptr ? *known : *callee, slots, &invocation, where, types);
  } else if (!isa<clang::CXXPseudoDestructorExpr>(named)) {
    const clang::Type* type =
        invocation.getCallee()->getType()->getPointeeType().getTypePtrOrNull();
    if (named->hasPlaceholderType(clang::BuiltinType::BoundMember)) {
      for (const FunctionDecl* target : flows_.graph().targets_of(type))
        call(*target, slots, &invocation, where);
    } else {
      call_indirectly(std::exchange(slots[this_slot], {}), type, slots, &invocation, where);
    }
    if (!flows_.sees_all_code()) call_unseen(slots, where, types);
  }
}

void Evaluator::call_indirectly(const Pointers& function, const clang::Type* type,
                                const Slots& slots, const void* site, SourceLocation where) {
  for (const FunctionDecl* target : flows_.graph().targets_of(type)) {
    const Flow* whole = is_opaque_library_function(*target, unit_) ? nullptr : flows_.of(*target);
    if (whole == nullptr) {
      call(*target, slots, site, where);
      continue;
    }
    Flow flow = *whole;
    flow.touches.remove_if(
        [](const auto& entry) { return entry.first->root().kind == Region::Kind::global; });
    llvm::erase_if(flow.stores, [](const Store& store) {
      return store.at.to->root().kind > Region::Kind::argument &&
             store.value.to->root().kind == Region::Kind::global;
    });
    apply(flow, slots, site, where);
  }
  call_back(function, type, where);
}

void Evaluator::call_back(const Pointers& function, const clang::Type* type, SourceLocation where) {
  bool is_unknown = false;
  for (const Pointer& each : function) {
    if (each.to->kind == Region::Kind::argument) callbacks_.insert({each.to, type});
    // A constant is a function whose name has been evaluated, and which `expose` has run.
    is_unknown |=
        each.to->kind != Region::Kind::argument && each.to->kind != Region::Kind::constant;
  }
  if (!is_unknown) return;
  for (const FunctionDecl* target : flows_.graph().targets_of(type)) expose(*target, where);
}

void Evaluator::apply(const Flow& flow, const Slots& slots, const void* site,
                      SourceLocation where) {
  memory_.apply(flow, slots, site, where);
  calls_unseen_ |= flow.calls_unseen;
  if (flow.may_launch) note_launch(slots);
  for (const auto& [argument, type] : flow.callbacks.getArrayRef().vec()) {
    if (argument->slot() < slots.size()) call_back(slots[argument->slot()], type, where);
  }
}

void Evaluator::call_virtual(const CXXMethodDecl& method, const Slots& slots, const void* site,
                             SourceLocation where) {
  memory_.touch(slots[this_slot], Touch::read, where);
  if (!method.isPureVirtual()) call(method, slots, site, where);
  for (const CXXMethodDecl* overrider : flows_.graph().overriders_of(method)) {
    if (!overrider->isPureVirtual()) call(*overrider, slots, site, where);
  }
  if (flows_.sees_all_code() || !method.getParent()->isExternallyVisible() ||
      unit_.map.in_toolchain(method))
    return;
  // An object of a class that only another file knows is no device object of this one.
  Slots others = slots;
  others[this_slot].clear();
  call_unseen(others, where);
}

void Evaluator::call(const FunctionDecl& callee, const Slots& slots, const void* site,
                     SourceLocation where, llvm::ArrayRef<QualType> types) {
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (method != nullptr && callee.isTrivial()) {
    if (slots.size() <= first_parameter_slot) return;
    const QualType type = unit_.ast.getCanonicalTagType(method->getParent());
    memory_.store(slots[this_slot], read(slots[first_parameter_slot], type, where), where);
    memory_.touch(slots[this_slot], Touch::write, where);
    return memory_.store(slots[result_slot], slots[this_slot], where);
  }
  if (const FunctionDecl* lambda = converted_lambda(callee)) return expose(*lambda, where);
  if (is_cuctor_call(callee, "construct", unit_))
    memory_.touch(slots[first_parameter_slot], Touch::moved_by_hand, where);
  const Flow* flow = is_opaque_library_function(callee, unit_) ? nullptr : flows_.of(callee);
  if (flow == nullptr) return call_library(callee, slots, site, where, types);
  apply(*flow, slots, site, where);
  if (callee.getMostRecentDecl()->isWeak()) call_unseen(slots, where, types);
  if (callee.isVariadic() && slots.size() > first_parameter_slot + callee.getNumParams()) {
    Slots extra(first_parameter_slot);
    llvm::append_range(extra,
                       llvm::drop_begin(slots, first_parameter_slot + callee.getNumParams()));
    call_unseen(extra, where);
  }
}

void Evaluator::call_unseen(const Slots& slots, SourceLocation where,
                            llvm::ArrayRef<QualType> types) {
  const Pointer outside{regions_.of(Region::Kind::outside)};
  for (const size_t slot : llvm::seq<size_t>(this_slot, slots.size())) {
    const size_t index = slot - first_parameter_slot;
    const Pointers targets = memory_.closure(slots[slot]);
    memory_.touch(targets, Touch::unseen, where);
    memory_.store(outside, slots[slot], where);
    for (const Pointer& target : targets) {
      if (target.to->kind < Region::Kind::argument || target.to->depth == 0)
        memory_.store(target, outside, where);
    }
    // A `void*` may be no more than a symbol's handle.
    if (slot != this_slot && index < types.size() && types[index]->isVoidPointerType()) continue;
    for (const Touch touch : {Touch::read, Touch::write}) memory_.touch(targets, touch, where);
  }
  memory_.store(slots[result_slot], outside, where);
  memory_.touch(outside, Touch::unseen, where);
  calls_unseen_ = true;
  note_launch(slots);
}

void Evaluator::expose(const FunctionDecl& function, SourceLocation where) {
  if (side_of(function, unit_) == Side::kernel || is_opaque_library_function(function, unit_))
    return;
  const Flow* flow = flows_.of(function);
  if (flow == nullptr) return;
  const Slots slots(first_parameter_slot + function.getNumParams(),
                    {{regions_.of(Region::Kind::outside)}});
  memory_.apply(*flow, slots, &function, where);
}

void Evaluator::note_launch(const Slots& slots) {
  ++launches_;
  hold_across_launch(llvm::ArrayRef(slots).drop_front());
}

void Evaluator::hold_across_launch(llvm::ArrayRef<Pointers> operands) {
  for (const Pointers& operand : operands)
    memory_.touch(memory_.closure(operand), Touch::lent_across_launch, {});
}

}  // namespace cuctor

// The part of the Evaluator that follows calls.

#include "analysis/flow/evaluator.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"

namespace cuctor {
namespace {

using clang::CXXMethodDecl;
using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::SourceLocation;

/// Strings and streams copy what they are given.
bool copies_its_input(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->getName().starts_with("basic_");
}

/// A string's only pointer. Null for any other type.
const clang::FieldDecl* pointer_to_text_in(QualType type) {
  const clang::CXXRecordDecl* string = type->getAsCXXRecordDecl();
  if (!copies_its_input(type) || string->getName() != "basic_string" || string->field_empty())
    return nullptr;
  const clang::RecordDecl* holder = string->field_begin()->getType()->getAsRecordDecl();
  const bool is_known =
      holder != nullptr && !holder->field_empty() && holder->field_begin()->getName() == "_M_p";
  return is_known ? *holder->field_begin() : nullptr;
}

/// Whether it may let another thread go on, and so launch a kernel.
bool synchronizes(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const clang::NamedDecl& named =
      method != nullptr ? *cast<clang::NamedDecl>(method->getParent()) : function;
  const llvm::StringRef name = named.getIdentifier() != nullptr ? named.getName() : "";
  const llvm::StringRef words[] = {"atomic_flag", "barrier", "condition_variable", "latch", "mutex",
                                   "sleep",       "thread"};
  return llvm::any_of(words, [&](llvm::StringRef word) { return name.contains(word); });
}

}  // namespace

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
  if (isa<clang::CXXConversionDecl>(callee) && method->getParent()->isLambda())
    return expose(*method->getParent()->getLambdaCallOperator(), where);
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

void Evaluator::call_library(const FunctionDecl& callee, const Slots& slots, const void* site,
                             SourceLocation where, llvm::ArrayRef<QualType> types) {
  const auto argument = [&](size_t index) {
    return first_parameter_slot + index < slots.size() ? slots[first_parameter_slot + index]
                                                       : Pointers();
  };
  switch (const LibraryRole role = library_role(callee, unit_)) {
    case LibraryRole::opens:
      return memory_.store(slots[result_slot], slots[this_slot], where);
    case LibraryRole::follows_links:
    case LibraryRole::sets_links:
      return call_on_nodes(callee, slots, role == LibraryRole::sets_links, where);
    case LibraryRole::unknown:
      return call_unseen(is_cuda_call(callee, unit_) ? buffers_of(callee, slots, where) : slots,
                         where, types);
    case LibraryRole::allocates:
      memory_.store(Pointer{regions_.of(Region::Kind::heap, site)}, memory_.load(argument(0)),
                    where);
      return memory_.store(slots[result_slot], Pointer{regions_.of(Region::Kind::heap, site)},
                           where);
    case LibraryRole::copies:
      memory_.touch(argument(1), Touch::read, where);
      memory_.touch(argument(0), Touch::write, where);
      memory_.store(argument(0), memory_.load(argument(1)), where);
      [[fallthrough]];
    case LibraryRole::passes_on:
      return memory_.store(slots[result_slot], argument(0), where);
    case LibraryRole::borrows:
      break;
  }

  if (is_c_function(&callee, "free") || callee.getOverloadedOperator() == clang::OO_Delete ||
      callee.getOverloadedOperator() == clang::OO_Array_Delete) {
    return memory_.touch(argument(0), Touch::freed, where);
  }
  const bool is_cuda = is_cuda_call(callee, unit_);
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  Pointers given;
  Pointers receivers;
  for (const size_t slot : llvm::seq<size_t>(this_slot, slots.size())) {
    const size_t index = slot - first_parameter_slot;
    if (slot != this_slot && is_symbol_parameter(callee, index, unit_)) {
      memory_.touch(slots[slot], is_cuda ? Touch::symbol : Touch::moved_by_hand, where);
      continue;
    }
    QualType pointee = unit_.ast.VoidTy;
    if (slot == this_slot && method != nullptr && method->isInstance()) {
      pointee = method->getFunctionObjectParameterType();
    } else if (slot != this_slot && index < types.size() && types[index]->isPointerType()) {
      pointee = types[index]->getPointeeType();
      if (pointee->isVoidType() && only_shows_addresses(callee)) continue;
    }
    const bool is_deep = is_cuda ? slot != this_slot && lists_buffers(callee, index)
                                 : !pointee->isVoidType() && holds_pointer(pointee);
    Pointers targets = slots[slot];
    if (const clang::FieldDecl* text = pointer_to_text_in(pointee); text != nullptr && is_deep) {
      // It follows no other pointer of the object that it is part of.
      add(targets, memory_.load(with_field(targets, text)));
    } else if (is_deep) {
      targets = memory_.closure(targets);
    }
    memory_.touch(targets, Touch::read, where);
    if ((!pointee.isConstQualified() || (is_cuda && is_deep)) && !only_reads(callee))
      memory_.touch(targets, Touch::write, where);
    if (is_deep && !is_cuda && !pointee.isConstQualified() && !copies_its_input(pointee))
      add(receivers, slots[slot]);
    add(given, targets);
  }
  memory_.store(receivers, given, where);
  const QualType result = callee.getReturnType();
  if (!result->isVoidType() && holds_pointer(result)) {
    // A stream's operators return the stream.
    const bool is_chained = copies_its_input(result.getNonReferenceType());
    memory_.store(slots[result_slot],
                  !is_chained              ? given
                  : result->isRecordType() ? Pointers()
                  : method != nullptr      ? slots[this_slot]
                                           : argument(0),
                  where);
  }
  const llvm::StringRef name = callee.getIdentifier() != nullptr ? callee.getName() : "";
  if (name.contains("cvta_"))
    memory_.store(Pointer{regions_.of(Region::Kind::untyped)}, given, where);
  if ((is_cuda && (name.contains("Launch") || name.contains("Symbol"))) || synchronizes(callee))
    ++launches_;
}

/// The arguments of one of CUDA's calls that may be the program's memory. The runtime itself
/// follows a copy between a symbol and its own host object.
Evaluator::Slots Evaluator::buffers_of(const FunctionDecl& callee, Slots slots,
                                       SourceLocation where) {
  Pointers symbols;
  for (const auto& [index, slot] : llvm::enumerate(llvm::drop_begin(slots, first_parameter_slot))) {
    if (is_symbol_parameter(callee, index, unit_)) {
      memory_.touch(slot, Touch::symbol, where);
      add(symbols, std::exchange(slot, {}));
    } else if (is_handle_parameter(callee, index)) {
      if (callee.getParamDecl(index)->getType()->getPointeeType()->isPointerType())
        memory_.touch(slot, Touch::write, where);
      slot.clear();
    }
  }
  for (Pointers& slot : slots) {
    const auto is_own_object = [&](const Pointer& each) {
      return each.to->variable != nullptr && symbols.size() == 1 &&
             each.to->variable == symbols.front().to->variable;
    };
    if (slot.size() != 1 || !is_own_object(slot.front())) continue;
    for (const Touch touch : {Touch::read, Touch::write}) memory_.touch(slot, touch, where);
    slot.clear();
  }
  return slots;
}

/// Each node links to its container, and that to each node, so two steps reach them all.
void Evaluator::call_on_nodes(const FunctionDecl& callee, const Slots& slots, bool sets_links,
                              SourceLocation where) {
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  const clang::CXXRecordDecl* node =
      method != nullptr ? method->getParent()
                        : callee.parameters().back()->getType()->getPointeeCXXRecordDecl();
  const auto links_of = [&](const Pointers& nodes) {
    Pointers links;
    for (const clang::FieldDecl* field : node->fields()) {
      if (field->getType()->isPointerType()) add(links, with_field(nodes, field));
    }
    return links;
  };
  Pointers given;
  for (const Pointers& each : llvm::drop_begin(slots)) add(given, with_field(each, nullptr));
  Pointers nodes = given;
  for (int step = 0; step != 2; ++step) add(nodes, memory_.load(links_of(nodes)));
  memory_.touch(nodes, Touch::read, where);
  memory_.store(slots[result_slot], nodes, where);
  if (!sets_links) return;
  memory_.touch(nodes, Touch::write, where);
  memory_.store(links_of(given), nodes, where);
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

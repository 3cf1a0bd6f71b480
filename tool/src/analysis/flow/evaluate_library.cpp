// The part of the Evaluator that knows what the libraries' functions do, without their bodies.

#include "analysis/flow/evaluator.h"
#include "analysis/rules/library_functions.h"

namespace cuctor {
namespace {

using clang::CXXMethodDecl;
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

}  // namespace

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
    // In C, a `const` struct is the usual way to give a call the places for its results.
    if ((!pointee.isConstQualified() || (is_deep && (is_cuda || callee.isExternC()))) &&
        !only_reads(callee))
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
  const bool may_call_back = flows_.graph().index().has_stream_buffers &&
                             callee.getEnclosingNamespaceContext()->isStdNamespace();
  if (may_launch(callee, unit_) || may_call_back) ++launches_;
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
    if (slot.size() != 1 || symbols.size() != 1) continue;
    const Region& buffer = *slot.front().to;
    const Region& symbol = *symbols.front().to;
    if (&buffer != &symbol && (buffer.variable == nullptr || buffer.variable != symbol.variable))
      continue;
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

}  // namespace cuctor

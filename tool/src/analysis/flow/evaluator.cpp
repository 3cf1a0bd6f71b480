#include "analysis/flow/evaluator.h"

namespace cuctor {

namespace {

using clang::Expr;
using clang::QualType;
using clang::Stmt;
using clang::VarDecl;

bool finds_pointer(QualType type, llvm::SmallPtrSetImpl<const clang::Decl*>& seen) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (record == nullptr) {
    return !element->isArithmeticType() && !element->isEnumeralType() && !element->isVectorType() &&
           !element->isMemberDataPointerType();
  }
  if (!seen.insert(record).second) return false;
  const auto has_one = [&](const auto& part) { return finds_pointer(part.getType(), seen); };
  return !record->hasDefinition() || record->isInvalidDecl() || record->isDynamicClass() ||
         llvm::any_of(record->bases(), has_one) ||
         llvm::any_of(llvm::make_pointee_range(record->fields()), has_one);
}

}  // namespace

bool holds_pointer(QualType type) {
  llvm::SmallPtrSet<const clang::Decl*, 8> seen;
  return finds_pointer(type, seen);
}

Evaluator::Evaluator(PointerFlow& flows, const clang::FunctionDecl* function, bool is_coarse)
    : flows_(flows),
      unit_(flows.unit()),
      regions_(flows.regions()),
      function_(function),
      memory_(regions_, unit_.map.manager()),
      this_{{regions_.argument(this_slot)}} {
  if (is_coarse) memory_.coarsen();
  if (flows.follows_shared_members()) memory_.store_on_writes();
}

Flow Evaluator::until_stable(llvm::function_ref<void(Evaluator&)> body) {
  constexpr size_t most_precise_stores = 2000;
  size_t version = 0;
  do {
    version = memory_.version();
    if (version > most_precise_stores) memory_.coarsen();
    body(*this);
  } while (version != memory_.version());
  mark_kept();
  Flow flow = memory_.summarize();
  flow.callbacks = callbacks_;
  flow.may_launch = launches_ != 0;
  flow.calls_unseen = calls_unseen_;
  return flow;
}

/// Marks the globals whose addresses outlast the expressions that name them, where that matters.
void Evaluator::mark_kept() {
  Pointers holders = held_across_launch_;
  Pointers results;
  for (const auto& [identity, stores] : memory_.stores()) {
    for (const auto& [at, value, location] : stores) {
      const Region& root = at.to->root();
      if (root.kind == Region::Kind::argument) {
        results.push_back(value);
      } else if (root.kind == Region::Kind::global || root.kind == Region::Kind::outside ||
                 root.kind == Region::Kind::untyped) {
        // Pointers move about within an object all the time.
        if (root.variable == nullptr || value.to->root().variable != root.variable)
          holders.push_back(value);
      }
    }
  }
  if (launches_ != 0) llvm::append_range(holders, results);
  for (const auto& [from, touch] :
       {std::pair(&holders, Touch::kept), {&results, Touch::returned}}) {
    for (const Pointer& pointer : memory_.full_closure(*from)) {
      if (pointer.to->root().use != nullptr) memory_.touch(pointer, touch, {});
    }
  }
}

void Evaluator::run_body() {
  for (const auto& [index, parameter] : llvm::enumerate(function_->parameters())) {
    if (!holds_pointer(parameter->getType())) continue;
    memory_.store(temporary(parameter), Pointer{regions_.argument(first_parameter_slot + index)},
                  {});
  }
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function_)) {
    for (const clang::CXXCtorInitializer* part : constructor->inits()) {
      initialize(with_field(this_, part->getAnyMember()), part->getInit());
    }
    if (constructor->getParent()->isDynamicClass())
      memory_.store(this_, Pointer{regions_.of(Region::Kind::constant)},
                    constructor->getLocation());
    memory_.touch(this_, Touch::write, constructor->getLocation());
  }
  run(function_->getBody());
  for (const clang::ParmVarDecl* parameter : function_->parameters()) end_life(*parameter);
  if (isa_and_nonnull<clang::CoroutineBodyStmt>(function_->getBody())) {
    // Its frame keeps the arguments, and whoever has the handle resumes it.
    Slots arguments;
    for (const unsigned slot : llvm::seq(first_parameter_slot + function_->getNumParams()))
      arguments.push_back({{regions_.argument(slot)}});
    call_unseen(arguments, function_->getLocation());
  }
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(function_)) {
    const clang::CXXRecordDecl& record = *destructor->getParent();
    for (const clang::FieldDecl* field : record.fields()) {
      if (!record.isUnion()) destroy(this_, field->getType(), field->getLocation());
    }
    for (const auto& base : record.bases()) destroy(this_, base.getType(), base.getBeginLoc());
  }
  if (launches_ == 0) return;
  for (const clang::ParmVarDecl* parameter : function_->parameters())
    llvm::append_range(held_across_launch_, temporary(parameter));
}

void Evaluator::run(const Stmt* statement) {
  if (statement == nullptr) return;
  if (const auto* expression = dyn_cast<Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* decl : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(decl)) declare(*variable);
    }
  } else if (const auto* result = dyn_cast<clang::ReturnStmt>(statement)) {
    initialize({{regions_.argument(result_slot)}}, result->getRetValue());
  } else if (const auto* assembly = dyn_cast<clang::AsmStmt>(statement)) {
    for (const Stmt* operand : assembly->children()) {
      Pointers targets = evaluate(cast<Expr>(operand));
      if (cast<Expr>(operand)->getType()->isIntegerType())
        add(targets, memory_.load(Pointer{regions_.of(Region::Kind::untyped)}));
      for (const Touch touch : {Touch::read, Touch::write})
        memory_.touch(targets, touch, operand->getBeginLoc());
    }
  } else {
    const auto* handler = dyn_cast<clang::CXXCatchStmt>(statement);
    if (handler != nullptr && handler->getExceptionDecl() != nullptr)
      memory_.store(temporary(handler->getExceptionDecl()),
                    Pointer{regions_.of(Region::Kind::outside)}, {});
    const size_t outer = in_scope_.size();
    for (const Stmt* child : statement->children()) run(child);
    if (isa<clang::LabelStmt, clang::SwitchCase, clang::AttributedStmt>(statement)) return;
    for (; in_scope_.size() != outer; in_scope_.pop_back()) {
      const auto [variable, launches] = in_scope_.back();
      end_life(*variable);
      if (launches != launches_) llvm::append_range(held_across_launch_, temporary(variable));
    }
  }
}

void Evaluator::end_life(const VarDecl& variable) {
  const Pointers own = temporary(&variable);
  if (const auto* cleanup = variable.getAttr<clang::CleanupAttr>())
    call(*cleanup->getFunctionDecl(), {{}, {}, own}, &variable, variable.getLocation());
  destroy(own, variable.getType(), variable.getLocation());
}

void Evaluator::declare(const VarDecl& variable) {
  for (const auto* array = unit_.ast.getAsVariableArrayType(variable.getType()); array != nullptr;
       array = unit_.ast.getAsVariableArrayType(array->getElementType()))
    evaluate(array->getSizeExpr());
  const Pointers own = temporary(&variable);
  // It may be built in the caller's object, and then has that address.
  const bool is_result = variable.isNRVOVariable();
  initialize(is_result ? Pointers{{regions_.argument(result_slot)}} : own, variable.getInit());
  if (variable.hasGlobalStorage()) {
    memory_.store(Pointer{regions_.global(variable)}, memory_.load(own), variable.getLocation());
  } else {
    in_scope_.emplace_back(&variable, launches_);
  }
  if (const auto* parts = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* part : parts->flat_bindings()) {
      if (part->getHoldingVar() != nullptr) declare(*part->getHoldingVar());
    }
  }
}

}  // namespace cuctor

// Runs one function's statements on a `MemoryGraph`. evaluator.cpp has statements and expressions,
// and evaluate_calls.cpp has calls.
#pragma once

#include "analysis/flow/pointer_flow.h"

namespace cuctor {

class Evaluator {
 public:
  /// `function` is null for an initializer.
  Evaluator(PointerFlow& flows, const clang::FunctionDecl* function, bool is_coarse);

  /// Repeats `body` until it adds no pointer.
  Flow until_stable(llvm::function_ref<void(Evaluator&)> body);

  void run_body();
  void initialize(const Pointers& target, const clang::Expr* initializer);
  void destroy(const Pointers& target, clang::QualType type, clang::SourceLocation where);
  void copy_out(const clang::Expr& expression);

 private:
  using Slots = llvm::SmallVector<Pointers, 4>;

  void run(const clang::Stmt* statement);
  void declare(const clang::VarDecl& variable);
  void end_life(const clang::VarDecl& variable);
  void mark_kept();

  /// What a glvalue may refer to, or what the pointers in a prvalue may lead to.
  Pointers evaluate(const clang::Expr* expression);
  Pointers evaluate_name(const clang::ValueDecl& decl, const clang::Expr& use);
  Pointers evaluate_member(const clang::MemberExpr& member);
  Pointers evaluate_cast(const clang::CastExpr& conversion);
  Pointers evaluate_operator(const clang::Expr& operation, llvm::ArrayRef<Pointers> operands);
  Pointers evaluate_new(const clang::CXXNewExpr& allocation);
  void evaluate_delete(const clang::CXXDeleteExpr& deletion, const Pointers& target);
  Pointers reinterpret(Pointers pointers, clang::QualType from, clang::QualType to,
                       clang::SourceLocation where);
  void make_number(const Pointers& addresses, const clang::Expr& conversion);
  Pointers read(const Pointers& from, clang::QualType type, clang::SourceLocation where);
  Pointers temporary(const void* origin) { return {{regions_.of(Region::Kind::local, origin)}}; }

  void construct(const Pointers& target, const clang::CXXConstructExpr& construction);
  void call(const Pointers& result, const clang::CallExpr& invocation);
  /// `types` are those of the arguments from the `first_parameter_slot` on.
  void call(const clang::FunctionDecl& callee, const Slots& slots, const void* site,
            clang::SourceLocation where, llvm::ArrayRef<clang::QualType> types = {});
  void call_virtual(const clang::CXXMethodDecl& method, const Slots& slots, const void* site,
                    clang::SourceLocation where);
  void call_indirectly(const Pointers& function, const clang::Type* type, const Slots& slots,
                       const void* site, clang::SourceLocation where);
  /// Does to globals whatever a call of `function` may.
  void call_back(const Pointers& function, const clang::Type* type, clang::SourceLocation where);
  void apply(const Flow& flow, const Slots& slots, const void* site, clang::SourceLocation where);
  void call_library(const clang::FunctionDecl& callee, const Slots& slots, const void* site,
                    clang::SourceLocation where, llvm::ArrayRef<clang::QualType> types);
  Slots buffers_of(const clang::FunctionDecl& callee, Slots slots, clang::SourceLocation where);
  void call_on_nodes(const clang::FunctionDecl& callee, const Slots& slots, bool sets_links,
                     clang::SourceLocation where);
  void call_unseen(const Slots& slots, clang::SourceLocation where,
                   llvm::ArrayRef<clang::QualType> types = {});
  /// Code that is out of sight may call it, with whatever that code can reach.
  void expose(const clang::FunctionDecl& function, clang::SourceLocation where);
  void note_launch(const Slots& slots);
  void hold_across_launch(llvm::ArrayRef<Pointers> operands);
  void add_arguments(llvm::ArrayRef<const clang::Expr*> arguments, Slots& slots,
                     llvm::SmallVectorImpl<clang::QualType>& types);

  PointerFlow& flows_;
  const Unit& unit_;
  Regions& regions_;
  const clang::FunctionDecl* function_;
  MemoryGraph memory_;
  Pointers this_;
  std::vector<const clang::Stmt*> ancestry_;
  decltype(Flow::callbacks) callbacks_;
  bool calls_unseen_ = false;
  /// How many places at which this or another thread may launch a kernel have been passed.
  size_t launches_ = 0;
  /// The variables in scope, each with `launches_` at its declaration.
  std::vector<std::pair<const clang::VarDecl*, size_t>> in_scope_;
  Pointers held_across_launch_;
  /// The local constants that have been given their values at a use.
  llvm::DenseSet<const clang::VarDecl*> constants_;
};

/// Whether a value of the type has a pointer or a reference in it. If it is not known, it may.
bool holds_pointer(clang::QualType type);

}  // namespace cuctor

// The one answer to "may this code read, write or keep this object?".
//
// Each function gets a `Flow`, made from its body and its callees' flows. An address that goes
// where it cannot be followed, as to code that is out of sight, counts as read, written and kept.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "analysis/effects/call_graph.h"
#include "analysis/flow/memory_graph.h"

namespace cuctor {

class PointerFlow {
 public:
  /// With `sees_all_code`, no call through a pointer or a vtable can lead out of the file.
  /// With `follows_shared_members`, `__shared__` objects count as globals, and each write as a
  /// store.
  PointerFlow(CallGraph& graph, bool sees_all_code, bool follows_shared_members = false)
      : graph_(graph),
        sees_all_code_(sees_all_code),
        follows_shared_members_(follows_shared_members) {}

  /// Null if `function` has no body here.
  const Flow* of(const clang::FunctionDecl& function);
  /// Of the initializer of a global.
  Flow of_initializing(const clang::VarDecl& variable);
  Flow of_destroying(const clang::VarDecl& variable);
  /// Of evaluating an expression, and copying its value to the `result_slot`.
  Flow of(const clang::Expr& expression);

  CallGraph& graph() const { return graph_; }
  const Unit& unit() const { return graph_.unit(); }
  Regions& regions() { return regions_; }
  bool sees_all_code() const { return sees_all_code_; }
  bool follows_shared_members() const { return follows_shared_members_; }

 private:
  struct Entry {
    Flow flow;
    /// The functions whose flows were made from this one.
    llvm::SmallSetVector<const clang::FunctionDecl*, 2> callers;
    bool is_coarse = false;
  };

  void update(const clang::FunctionDecl& function);
  /// Brings the flows of recursive functions to their fixed point.
  void settle();
  template <class Body>
  Flow evaluate_root(Body body);

  CallGraph& graph_;
  bool sees_all_code_;
  bool follows_shared_members_;
  Regions regions_;
  std::map<const clang::FunctionDecl*, Entry> entries_;
  std::vector<const clang::FunctionDecl*> in_progress_;
  llvm::SetVector<const clang::FunctionDecl*> outdated_;
};

}  // namespace cuctor

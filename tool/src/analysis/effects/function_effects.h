// What one function, or one initializer, does by itself. `CallGraph` joins these along the calls.
#pragma once

#include <optional>
#include <vector>

#include "analysis/effects/address_escape.h"
#include "analysis/rules/expression_use.h"
#include "model/object.h"

namespace cuctor {

struct FunctionEffects {
  struct Call {
    const clang::FunctionDecl* callee;
    clang::SourceLocation location;
    bool is_virtual = false;
  };

  /// Taking a function's address counts as a call.
  std::vector<Call> calls;
  /// The types of the functions that it calls through pointers. Null stands for any type.
  std::vector<const clang::Type*> indirect_calls;
  /// The host's variables that it names. Their initializers say what they may point to.
  std::vector<const clang::VarDecl*> host_variables;
  /// Whether one of those may have been changed by the initializer of another global.
  bool reads_host_state = false;

  std::optional<Reason> host_only;
  std::optional<Reason> device_only;
  std::optional<Reason> allocation;
  /// Where it names a function's static, of which each side has its own.
  std::optional<Reason> function_static;
  AddressFacts addresses;
  /// Where it touches the world outside, other than by a call.
  std::optional<Reason> impurity;

  std::vector<Mention> mentions;
  llvm::DenseSet<const clang::Type*> loads;
  llvm::DenseSet<const clang::Type*> stores;
  llvm::DenseSet<const clang::Type*> upcasts;
  uint64_t text_extent = 0;
  uint64_t fingerprint = 0;
};

/// `function` must be a definition.
FunctionEffects effects_of(const clang::FunctionDecl& function, const Unit& unit);
/// The parts in `left_out` are taken as given.
FunctionEffects effects_of(const clang::Expr& expression, const Unit& unit,
                           llvm::ArrayRef<const clang::Expr*> left_out = {});
FunctionEffects effects_of_destroying(clang::QualType type, const Unit& unit);

/// One evaluated statement or expression. Each `note_` function adds one kind of fact about it.
struct Step {
  Ancestry ancestry;
  const Unit& unit;
  FunctionEffects& effects;

  const clang::Stmt* operator*() const { return ancestry.back(); }
  /// The global or static variable that it names, or null.
  const clang::VarDecl* named_global() const;
  /// Sets `fact`, unless an earlier step has.
  void note(std::optional<Reason>& fact, Reason::Kind kind,
            const clang::NamedDecl* subject = nullptr) const;
};

}  // namespace cuctor

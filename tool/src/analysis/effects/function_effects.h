// What one function, or one initializer, does by itself. `CallGraph` joins these along the calls.
#pragma once

#include <optional>
#include <vector>

#include "analysis/rules/doubled_braces.h"
#include "model/object.h"

namespace cuctor {

using Members = llvm::DenseSet<const clang::FieldDecl*>;

struct FunctionEffects {
  struct Call {
    const clang::FunctionDecl* callee;
    clang::SourceLocation location;
    bool is_virtual = false;
    /// Whether it is the compiler that makes it.
    bool is_constant = false;
  };

  /// Taking a function's address counts as a call.
  std::vector<Call> calls;
  /// Of destructors that do nothing, and that the compiler calls all the same.
  std::vector<Call> empty_calls;
  /// The types of the functions that it calls through pointers. Null stands for any type.
  std::vector<const clang::Type*> indirect_calls;
  /// The host's variables that it names. Their initializers say what they may point to.
  std::vector<const clang::VarDecl*> host_variables;
  /// The device objects that it names.
  std::vector<std::pair<const clang::VarDecl*, clang::SourceLocation>> named_objects;

  std::optional<Reason> host_only;
  std::optional<Reason> device_only;
  /// Where it touches the world outside, other than by a call.
  std::optional<Reason> impurity;
  uint64_t fingerprint = 0;
  /// The fingerprint without the values of constants.
  uint64_t shape = 0;

  std::optional<Reason> allocation;
  std::optional<Reason> unsized_memory;
  llvm::DenseSet<const clang::Type*> upcasts;
  std::vector<const clang::CXXRecordDecl*> dynamic_classes;
  std::vector<const clang::FunctionDecl*> addressed_functions;
  std::vector<DoubledBraces> doubled_braces;

  Members read_members;
  /// These two leave out what is plainly done to an automatic variable.
  Members read_lasting_members;
  Members set_members;
  /// Other than by a virtual call.
  bool uses_vtable = false;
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
  bool is_member_initializer;

  const clang::Stmt* operator*() const { return ancestry.back(); }
  /// The global or static variable that it names, or null.
  const clang::VarDecl* named_global() const;
  /// Sets `fact`, unless an earlier step has.
  void note(std::optional<Reason>& fact, Reason::Kind kind,
            const clang::NamedDecl* subject = nullptr) const;
};

/// As `effects_of`, with only the facts that `note` adds.
FunctionEffects walk_steps(const clang::FunctionDecl& function, const Unit& unit,
                           llvm::function_ref<void(const Step&)> note);

}  // namespace cuctor

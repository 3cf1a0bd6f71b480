// What one function, or one initializer, does by itself. `Reach` joins these along the calls.
#pragma once

#include <optional>
#include <vector>

#include "analysis/effects/address_escape.h"
#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

struct Summary {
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

  std::optional<Note> host_only;
  std::optional<Note> device_only;
  std::optional<Note> allocation;
  /// Where it names a function's static, of which each side has its own.
  std::optional<Note> function_static;
  AddressFacts addresses;
  /// Where it touches the world outside, other than by a call.
  std::optional<Note> impurity;

  std::vector<Mention> mentions;
  llvm::DenseSet<const clang::Type*> loads;
  llvm::DenseSet<const clang::Type*> stores;
  llvm::DenseSet<const clang::Type*> upcasts;
  uint64_t text_extent = 0;
  uint64_t fingerprint = 0;
};

/// `function` must be a definition.
Summary summarize(const clang::FunctionDecl& function, const Unit& unit);
/// The parts in `left_out` are taken as given.
Summary summarize(const clang::Expr& expression, const Unit& unit,
                  llvm::ArrayRef<const clang::Expr*> left_out = {});
Summary summarize_destruction(clang::QualType type, const Unit& unit);

}  // namespace cuctor

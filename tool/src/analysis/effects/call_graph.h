// The one walk over calls. Whoever asks what some code may do reads its result.
#pragma once

#include <memory>
#include <vector>

#include "analysis/effects/function_effects.h"

namespace cuctor {

/// What a translation unit has that a call may lead to without naming it.
struct CodeIndex {
  /// The code that runs on the host whenever it runs: functions, and globals' initializers.
  std::vector<const clang::Decl*> host_code;
  /// Functions for both sides that other files can call, on either.
  std::vector<const clang::FunctionDecl*> possible_host_code;
  /// Where device code may start: kernels, and what the toolkit's templates or other files may
  /// call.
  std::vector<const clang::FunctionDecl*> device_entries;
  /// Of those, the constructors and destructors of the classes that the toolkit is given.
  llvm::SetVector<const clang::FunctionDecl*> called_by_toolkit;
  /// What a call through a pointer or a `std::function` may reach.
  std::vector<const clang::FunctionDecl*> indirect_targets;
  llvm::DenseMap<const clang::CXXMethodDecl*, std::vector<const clang::CXXMethodDecl*>> overriders;
  /// The uses of device objects whose addresses become a `void*` at once.
  llvm::DenseSet<const clang::Expr*> typeless_uses;
  /// Those that only name the symbol which a copy fills.
  llvm::DenseSet<const clang::Expr*> filled_symbols;
  /// The objects whose addresses the host passes to kernels.
  std::vector<const clang::VarDecl*> kernel_arguments;
  /// Whether the library's streams may call the program's own functions.
  bool has_stream_buffers = false;
  /// Whether a header that is not the user's own names a device object.
  bool library_names_objects = false;
};

/// How a function is reached. It counts by the first of these that applies.
enum class Route {
  /// It runs on whichever side runs the root.
  direct,
  /// A host-only function leads to it.
  through_host,
  /// A plain function of the toolchain does, which cannot lead back to the user's code.
  in_toolchain,
  /// A pointer, a virtual call or a host variable's initializer may.
  possible,
};

struct Reached {
  const FunctionEffects* effects;
  /// Null for the root, and for a variable's initializer.
  const clang::FunctionDecl* function;
  Route route;
  /// The last call in the user's files on the way to it.
  clang::SourceLocation entry;
};

/// Instantiates the templates that it meets, so the unit need not have been finished.
class CallGraph {
 public:
  CallGraph(const Unit& unit, const CodeIndex& index) : unit_(unit), index_(index) {}

  const Unit& unit() const { return unit_; }
  const CodeIndex& index() const { return index_; }

  /// `root` and all that it may run, short of kernels, nearest first within each route.
  std::vector<Reached> from(const FunctionEffects& root);
  /// The same for functions and variables' initializers, all by the route `possible`.
  std::vector<Reached> from(llvm::ArrayRef<const clang::Decl*> roots);

  /// Null if it has none here.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl& function);
  /// The functions that a pointer to a function of this type may lead to. Null stands for any type.
  std::vector<const clang::FunctionDecl*> targets_of(const clang::Type* type) const;
  std::vector<const clang::CXXMethodDecl*> overriders_of(const clang::CXXMethodDecl& method) const;

  /// The classes' own `operator delete`s, of which a virtual call of `method` may end with one.
  std::vector<const clang::FunctionDecl*> deallocators_of(const clang::CXXMethodDecl& method) const;

  /// The definitions that walks from a `FunctionEffects` have reached so far.
  const llvm::DenseSet<const clang::FunctionDecl*>& reached() const { return reached_; }

 private:
  class Walk;

  const Unit& unit_;
  const CodeIndex& index_;
  llvm::DenseMap<const clang::Decl*, std::unique_ptr<FunctionEffects>> effects_;
  llvm::DenseSet<const clang::FunctionDecl*> reached_;
};

}  // namespace cuctor

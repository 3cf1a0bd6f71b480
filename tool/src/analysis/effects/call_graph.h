// Follows calls from an initializer, to learn where it can run and which objects it touches.
#pragma once

#include <memory>
#include <vector>

#include "analysis/effects/function_effects.h"
#include "analysis/objects/object_index.h"

namespace cuctor {

class Reach {
 public:
  using Functions = llvm::DenseSet<const clang::FunctionDecl*>;

  Reach(const Unit& unit, const Census& census) : unit_(unit), census_(census) {}

  /// `holds_pointers` says whether the result can keep memory that the code allocates.
  Effects of(const Summary& root, bool holds_pointers = true);

  /// What the initializers of the host's own globals may do.
  Effects of_host_globals();

  /// The definitions that calls to `of` have reached so far.
  const Functions& reached() const { return reached_; }

  /// The definitions that host code can reach.
  Functions reached_from_host();

  /// For a function's definition, or a variable with an initializer.
  const Summary& summary_of(const clang::Decl& code);

 private:
  class Search;

  const Unit& unit_;
  const Census& census_;
  llvm::DenseMap<const clang::Decl*, std::unique_ptr<Summary>> summaries_;
  Functions reached_;
};

}  // namespace cuctor

// Whether the device can run a host function, and all that it calls.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "analysis/reach/device_steps.h"
#include "model/library_calls.h"

namespace cuctor {

struct LibraryClosure {
  /// The host functions among them, and the library's function objects that they call. Each has
  /// what nvcc is to be told of it.
  llvm::MapVector<const clang::Decl*, Redeclaration> declarations;
  /// The user's functions that they call in turn, such as a comparison.
  std::vector<const clang::FunctionDecl*> callbacks;
  /// Those that <cuctor/detail/library.h> defines for the device.
  std::vector<const clang::FunctionDecl*> supplied;
  std::optional<Reason> obstacle;
};

/// nvcc gives a defaulted member a device version once it has read a call of it in device code. It
/// reads some of the library's functions before they count as that, and then drops the call
/// silently.
bool needs_device_caller(const clang::FunctionDecl& caller, const clang::FunctionDecl& callee,
                         const Unit& unit);

LibraryClosure close_over(const clang::FunctionDecl& function, DeviceStepCache& cache,
                          const Unit& unit);

}  // namespace cuctor

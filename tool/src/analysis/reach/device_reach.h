// The walk from the kernels through all the code that the device runs. It finds the ordinary C++ in
// it, which nvcc leaves to the host: globals with no mark, and calls of the C++ library.
#pragma once

#include "analysis/objects/object_index.h"
#include "model/library_calls.h"

namespace cuctor {

struct DeviceReach {
  UnmarkedGlobals unmarked;
  /// Under Clang: the globals that more than the host's lambdas name.
  llvm::DenseSet<const clang::VarDecl*> beyond_host_lambdas;
  LibraryCalls library;
  EarlyCalls early_calls;
  std::vector<const clang::FunctionDecl*> to_mark;
  /// The host functions and objects that get a device version.
  llvm::DenseSet<const clang::Decl*> on_device_too;
  /// Whether one of those calls needs an edit in a library's header.
  bool edits_libraries = false;

  bool is_empty() const {
    return unmarked.empty() && library.is_empty() && library.refusals.empty();
  }
};

DeviceReach find_device_reach(const ObjectIndex& index, const Unit& unit);

}  // namespace cuctor

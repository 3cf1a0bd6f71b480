#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>

#include "support/process.h"

namespace cuctor {

/// The runtime that goes with this executable. It is found by relative paths, which are the same in
/// a build tree and in an installation, wherever that is moved.
class Installation {
 public:
  explicit Installation(std::string executable);

  const std::string& executable() const { return executable_; }
  /// In a folder that only cuctor uses. Its links to the runtime's headers and library keep a
  /// compiler from searching the prefix, which may hold anything.
  std::string private_path(llvm::StringRef name) const;
  std::string include_directory() const { return private_path("include"); }
  llvm::Expected<std::string> cmake_directory() const;
  /// The folder of the nvcc from NVIDIA's wheels, if this is a Python environment that has one.
  std::optional<std::string> wheel_toolkit() const;

  /// These flags suit nvcc and the host compiler alike.
  Arguments compile_flags() const;
  llvm::Expected<Arguments> link_flags() const;

 private:
  std::string executable_;
  std::string root_;
};

}  // namespace cuctor

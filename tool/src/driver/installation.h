#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "support/process.h"

namespace cuctor {

/// The runtime that goes with this executable. It is found by relative paths, which are the same in
/// a build tree and in an installation, wherever that is moved.
class Installation {
 public:
  explicit Installation(std::string executable);

  const std::string& executable() const { return executable_; }
  std::string include_directory() const;

  /// These flags suit nvcc and the host compiler alike.
  Arguments compile_flags() const;
  llvm::Expected<Arguments> link_flags() const;

 private:
  std::string executable_;
  std::string root_;
};

}  // namespace cuctor

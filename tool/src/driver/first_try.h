#pragma once

#include "driver/installation.h"
#include "toolchain/toolchain.h"

namespace cuctor {

/// The compiler's try at a source as the user wrote it. It is made at most once, when it is asked
/// for, and writes none of the command's outputs.
class FirstTry {
 public:
  FirstTry(std::string source, const Toolchain& toolchain, const Installation& installation)
      : source_(std::move(source)), toolchain_(toolchain), installation_(installation) {}

  const std::string& source() const { return source_; }
  /// Absent until the try is made.
  const std::optional<Outcome>& outcome() const { return outcome_; }

  llvm::Expected<bool> succeeds();
  bool has_succeeded() const;

 private:
  std::string source_;
  const Toolchain& toolchain_;
  const Installation& installation_;
  std::optional<Outcome> outcome_;
};

}  // namespace cuctor

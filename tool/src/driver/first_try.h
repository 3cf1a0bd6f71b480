#pragma once

#include "cache/cache.h"
#include "driver/installation.h"
#include "plan/plan.h"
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
  /// The same, but `cache` remembers a failure for as long as `plan`, the one for a source that the
  /// compiler rejects, rewrites the same objects in the same ways.
  llvm::Expected<bool> succeeds(const Plan& plan, const Cache& cache);

 private:
  Arguments command(const std::string& output) const;

  std::string source_;
  const Toolchain& toolchain_;
  const Installation& installation_;
  std::optional<Outcome> outcome_;
};

/// Equal for plans that rewrite the same objects in the same ways, whatever their reasons.
std::string summary_of(const Plan& plan);

}  // namespace cuctor

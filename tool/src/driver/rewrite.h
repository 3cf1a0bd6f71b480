// The pipeline for one source: flags, findings, plan, text. It writes no file.
#pragma once

#include <memory>

#include "driver/first_try.h"
#include "driver/options.h"
#include "generate/generate.h"
#include "toolchain/refusals.h"
#include "toolchain/toolchain.h"

namespace cuctor {

struct Rewrite {
  /// The plan points into these.
  std::unique_ptr<const Findings> findings;
  Plan plan;
  Output output;

  /// Each file that was read, once, the source first.
  std::vector<std::string> inputs() const;
};

struct RewriteSetup {
  const Toolchain& toolchain;
  const Options& options;
  const Installation& installation;
  /// Whether the compiler is going to run on the source or its rewrite in any case.
  bool is_compiled = false;
  Refusals refusals;
  /// Saves asking for them.
  std::optional<Passes> passes;
};

/// Rewrites the source of `first_try`. With no placement, it stops after the plan. The compiler is
/// asked only before a failure is reported, or where cuctor cannot foresee its verdict. A source
/// that cuctor cannot read, but that the compiler accepts, comes out unchanged.
llvm::Expected<Rewrite> rewrite(FirstTry& first_try, const std::optional<Placement>& placement,
                                const RewriteSetup& setup);

}  // namespace cuctor

// The pipeline for one source: flags, findings, plan, text. It writes no file.
#pragma once

#include <memory>

#include "driver/installation.h"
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
  /// Whether the compiler is known to reject the source, which saves asking it.
  bool is_rejected = false;
  Refusals refusals;
};

/// With no placement, it stops after the plan. A source that cuctor cannot handle, but that the
/// compiler accepts, comes out unchanged.
llvm::Expected<Rewrite> rewrite(const std::string& source,
                                const std::optional<Placement>& placement,
                                const RewriteSetup& setup);

}  // namespace cuctor

// The pipeline for one source: flags, findings, plan, text. It writes no file.
#pragma once

#include <llvm/Support/Error.h>

#include <memory>
#include <string>
#include <vector>

#include "driver/installation.h"
#include "driver/options.h"
#include "generate/generate.h"
#include "plan/plan.h"
#include "toolchain/nvcc/command.h"
#include "toolchain/refusals.h"

namespace cuctor {

struct Rewrite {
  /// The plan points into these.
  std::unique_ptr<const Findings> findings;
  Plan plan;
  Output output;

  /// Each file that was read, once, the source first.
  std::vector<std::string> inputs() const;
};

/// With no placement, it stops after the plan. A source that cuctor cannot handle, but that nvcc
/// compiles, comes out unchanged; `is_refused_by_nvcc` saves asking.
llvm::Expected<Rewrite> rewrite(const std::string& source, const NvccCommand& command,
                                const std::optional<Placement>& placement, const Options& options,
                                const Installation& installation, bool is_refused_by_nvcc = false,
                                const Refusals& refusals = {});

/// Whether a -ffile-prefix-map, or a flag of its kind, covers `source`.
bool has_prefix_map(const NvccCommand& command, const std::string& source);

}  // namespace cuctor

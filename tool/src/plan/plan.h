// The plan: a strategy or a refusal for each object.
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

#include "findings/findings.h"

namespace cuctor {

constexpr uint64_t constant_bank_size = 65536;

enum class Strategy {
  none,        ///< It stays as it is.
  storage,     ///< CUCTOR_NO_INIT: a POD that nothing constructs.
  upload,      ///< Constructed on the host, and copied to each context.
  device,      ///< Constructed by an init kernel in each context.
  first_pass,  ///< A function's static, constructed by the first thread that reaches it.
  per_block,   ///< A `__shared__` object, constructed once per block.
};

/// The word that `--list` gives.
llvm::StringRef name_of(Strategy strategy);

struct Decision {
  const Object* object = nullptr;
  Strategy strategy = Strategy::none;
  std::string reason;
  /// C++ initializes it statically, so it must have its value before any constructor runs.
  bool is_early = false;
  /// For the device strategy: what the host evaluates.
  llvm::ArrayRef<HostArgument> arguments;
  /// Instances of variable templates that it uses, which C++ constructs in no particular order.
  std::vector<const Object*> prerequisites;

  bool is_rewritten() const { return strategy != Strategy::none; }
  /// Whether the runtime library is told of it.
  bool is_registered() const {
    return strategy == Strategy::upload || strategy == Strategy::device;
  }
};

/// Points into the findings that it was made from.
struct Plan {
  std::vector<Decision> decisions;
  /// Those that declare a rewritten object, in the order of the translation unit.
  std::vector<const Declaration*> declarations;
  /// The uses that need an edit.
  std::vector<const Use*> uses;
  std::vector<Diagnostic> warnings;
  uint64_t constant_bytes = 0;

  bool changes_nothing() const { return declarations.empty(); }
};

struct PlanOptions {
  bool construct_shared = false;
  /// False for a cubin or PTX.
  bool has_host_code = true;
};

/// Fails with every refusal at once.
llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options);

}  // namespace cuctor

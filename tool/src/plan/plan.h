// The plan: a strategy or a refusal for each object.
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/findings.h"

namespace cuctor {

constexpr uint64_t constant_bank_size = 65536;

enum class Strategy {
  none,        ///< It stays as it is.
  storage,     ///< CUCTOR_NO_INIT: a POD that nothing constructs.
  upload,      ///< Constructed on the host, and copied to each context.
  device,      ///< Constructed by an init kernel in each context.
  bake,        ///< Evaluated at build time, into a static initializer.
  first_pass,  ///< A function's static, constructed by the first thread that reaches it.
  per_block,   ///< A `__shared__` object, constructed once per block.
};

/// The word that `--list` gives.
llvm::StringRef name_of(Strategy strategy);

struct Decision {
  const Object* object = nullptr;
  Strategy strategy = Strategy::none;
  Reason reason;
  /// For an upload, where baking was asked for.
  std::optional<Reason> not_baked;
  /// C++ initializes it statically, so it must have its value before any constructor runs.
  bool is_early = false;
  /// For the device strategy: what the host evaluates.
  llvm::ArrayRef<HostArgument> arguments;
  /// Instances of variable templates that it uses, which C++ constructs in no particular order.
  std::vector<const Object*> prerequisites;

  /// For the bake strategy: its value, once that is evaluated.
  std::string bytes;

  bool is_rewritten() const { return strategy != Strategy::none; }
  /// Whether it is a function's static that is declared in front of the function instead.
  bool leaves_function() const {
    return object->local && (is_registered() || strategy == Strategy::bake);
  }
  /// Whether the runtime library is told of it.
  bool is_registered() const {
    return strategy == Strategy::upload || strategy == Strategy::device;
  }
};

/// The reason that `--list` gives.
std::string describe(const Decision& decision);

/// Points into the findings that it was made from.
struct Plan {
  std::vector<Decision> decisions;
  /// Those that declare a rewritten object, in the order of the translation unit.
  std::vector<const Declaration*> declarations;
  /// The uses that need an edit.
  std::vector<const Use*> uses;
  std::vector<Diagnostic> warnings;
  uint64_t constant_bytes = 0;

  bool has_host_code = true;

  bool changes_nothing() const { return declarations.empty(); }
  /// The size of all the objects together.
  uint64_t device_bytes() const;
};

struct PlanOptions {
  bool construct_shared = false;
  bool bake = false;
  /// Whether the compiler is known to accept the file, so that only what it gets wrong may change.
  bool is_accepted = false;
  /// Whether device code is compiled separately, as by -rdc=true.
  bool is_relocatable = true;
  /// False for a cubin or PTX, in which all that the host could construct is baked.
  bool has_host_code = true;
  /// By an object's key: what went wrong when it was evaluated.
  std::map<std::string, Reason> failed_bakes;
};

/// Fails with every refusal at once.
llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options);

}  // namespace cuctor

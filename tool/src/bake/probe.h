// Evaluates initializers at build time. They are compiled by the user's own compiler with the
// user's flags, so their order of evaluation and their arithmetic are those of an upload, and they
// run in a child process, so a bad one cannot harm the tool.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <string>

#include "generate/generate.h"
#include "support/files.h"
#include "toolchain/toolchain.h"

namespace cuctor {

struct ProbeSetup {
  /// The flags that find the runtime's headers.
  Arguments runtime_flags;
  Placement::Paths paths = Placement::Paths::portable;
  /// Processor time for each object.
  unsigned seconds = 10;
  /// As in `Placement`, so that a baked `__FILE__` is that of the output.
  std::string root;
};

constexpr uint64_t probe_memory_limit = uint64_t{2} << 30;

/// An object whose evaluation went wrong.
struct BakeFault {
  const Object* object;
  Reason cause;
  /// What the constructor or the compiler printed.
  std::string details;
};

class Probe {
 public:
  /// Compiles a program that can construct each object that the plan bakes.
  static llvm::Expected<Probe> build(const Sources& sources, const Plan& plan,
                                     const Toolchain& toolchain, const ProbeSetup& setup);

  /// Gives each baked object of `plan` its bytes, or reports the first that has none. `plan` may
  /// bake fewer objects than the one that the probe was built for.
  llvm::Expected<std::optional<BakeFault>> evaluate(Plan& plan) const;

 private:
  Probe(ScratchDirectory directory, unsigned seconds)
      : directory_(std::move(directory)), seconds_(seconds) {}

  std::string path_of(llvm::StringRef name) const { return join_path(directory_.path(), name); }
  llvm::Error compile(const Output& output, const Toolchain& toolchain, const ProbeSetup& setup);
  Reason cause_of_end(const Outcome& outcome) const;

  ScratchDirectory directory_;
  unsigned seconds_;
  /// By each object's key.
  llvm::StringMap<unsigned> indices_;
  /// What the compiler said, if it failed.
  std::optional<std::string> build_failure_;
};

}  // namespace cuctor

// What one function needs in order to run on the device.
#pragma once

#include <memory>

#include "analysis/effects/function_effects.h"

namespace cuctor {

struct GlobalUse {
  const clang::VarDecl* variable;
  const clang::Expr* name;
  /// The variable has no memory space, and nvcc does not put its value in place of this use.
  bool needs_copy;
  /// It would, but that Clang makes one.
  bool has_clangs_copy;
  /// The compiler may evaluate it too, as part of a `constexpr` function.
  bool may_be_constant;
};

/// It leaves out what the compiler evaluates, as in the initializer of a `constexpr` variable.
struct DeviceSteps {
  std::vector<FunctionEffects::Call> calls;
  std::vector<const clang::Type*> indirect_calls;
  std::vector<GlobalUse> globals;
  /// It has exceptions, run-time type information, or instructions or arithmetic of the host.
  bool needs_host = false;
};

class DeviceStepCache {
 public:
  explicit DeviceStepCache(const Unit& unit) : unit_(unit) {}

  /// Instantiates the function if need be. Null if it has no body here.
  const DeviceSteps* of(const clang::FunctionDecl& function);

 private:
  const Unit& unit_;
  llvm::DenseMap<const clang::FunctionDecl*, std::unique_ptr<DeviceSteps>> known_;
};

}  // namespace cuctor

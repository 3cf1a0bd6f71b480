// The memory of the whole program, in which one global's pointers lead to another.
#pragma once

#include "analysis/flow/pointer_flow.h"

namespace cuctor {

class ProgramFlow {
 public:
  using AllTouches = llvm::MapVector<const Region*, Touches>;

  explicit ProgramFlow(PointerFlow& flows)
      : flows_(flows), memory_(flows.regions(), flows.unit().map.manager()) {}

  /// Each of these runs some code after all that ran before, and adds what it does to `effects`.
  void construct(const clang::VarDecl& object, Effects& effects);
  void destroy(const clang::VarDecl& object, Effects& effects);
  void evaluate(const clang::Expr& expression, Effects& effects);

  /// What the rest of the program does, in any order and any number of times.
  struct Rest {
    /// The initializers of the host's own globals.
    AllTouches before_main;
    AllTouches on_host;
    /// Of those, what destructors and possible exit handlers do.
    AllTouches at_exit;
    /// What the functions for both sides do, should the host code of another file call them.
    AllTouches perhaps_on_host;
    AllTouches on_device;
    /// What initializers and destructors keep the addresses of, for other code to follow. The
    /// second has those that may run on the device and leave the address in another object.
    llvm::DenseSet<const Region*> kept_early;
    llvm::DenseSet<const Region*> kept_by_init_kernels;
    /// The device objects that point to memory which a host global leads to as well.
    llvm::DenseSet<const clang::VarDecl*> sharing_memory;
  };
  /// Call it once, at the end.
  Rest run_rest();
  /// After that: the host's globals to which the pointers of `holder` may lead.
  std::vector<const clang::VarDecl*> host_globals_behind(const clang::VarDecl& holder);

  PointerFlow& flows() const { return flows_; }

 private:
  /// `origin` tells this run's allocations from those of others.
  void run(const Flow& flow, const void* origin);
  void run(const Flow& flow, const void* origin, const clang::VarDecl* object, Effects& effects);
  /// Gives each member of the crowd the touches of the crowd.
  AllTouches take_touches();
  AllTouches take_host_touches();
  void run_function(const clang::FunctionDecl& function, bool is_on_device = false);
  bool is_idle(const clang::FunctionDecl* function) const;
  bool shares_memory_with_library();
  /// Whether the functions that were idle have just turned out to matter.
  bool wake_library();
  void run_host_globals();
  std::vector<const clang::VarDecl*> list_exposed(const Rest& rest) const;
  void run_exit_code();
  llvm::DenseSet<const clang::VarDecl*> find_shared_memory();

  PointerFlow& flows_;
  MemoryGraph memory_;
  std::vector<const clang::VarDecl*> objects_;
  bool has_host_globals_ = false;
  bool library_matters_ = false;
  llvm::DenseSet<const clang::FunctionDecl*> addressed_;
  Rest rest_;
  /// What constructors that the host can run do to the crowd.
  Touches on_crowd_;
};

/// The device object that a region is, or belongs to. Null if none.
const clang::VarDecl* object_of(const Region& region, const Unit& unit);

}  // namespace cuctor

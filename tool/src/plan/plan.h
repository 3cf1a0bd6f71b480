// The plan: a strategy or a refusal for each object.
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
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

/// How the runtime keeps the host's object and the device's at one value.
struct Sharing {
  bool is_used_by_host = false;
  bool is_written_by_kernels = false;
  /// Init kernels are among those.
  bool is_written_by_constructors = false;
  /// Kernels may write what its pointers lead to, whether or not the host uses it.
  bool is_written_through = false;
  /// Device code keeps its address, so any kernel may come by it.
  bool is_reached_by_all = false;
  /// The device's value may be newer, so a use by the host must ask.
  bool may_be_ahead = false;
  /// Each launch that may reach it compares it. If it stays open, it also fetches what it wrote.
  bool is_always_compared = false;
  bool stays_open = false;
  /// For one of those reasons, or once host code has run a use that keeps its address.
  bool is_compared_at_each_launch = false;
  /// Its numbers and bytes may hide an address.
  bool is_checked = false;
};

struct Decision {
  const Object* object = nullptr;
  Strategy strategy = Strategy::none;
  Reason reason;
  /// For an upload, where baking was asked for.
  std::optional<Reason> not_baked;
  /// For the bake strategy: whether kernels may take its value for a literal, or else why not.
  bool is_folded = false;
  std::optional<Reason> not_folded;
  /// Whether all passes lay it out alike, so that one POD serves them.
  bool has_one_layout = false;
  /// C++ initializes it statically, so it must have its value before any constructor runs.
  bool is_early = false;
  /// The compiler gets it right, so another file that has it may leave it as it is.
  bool is_plain = false;
  /// Then, with separate compilation, the linker must merge its storage with that file's variable.
  bool keeps_merged_symbol = false;
  /// For an unmarked global, with separate compilation: whether all files have one copy of it.
  bool is_copy_shared = false;
  /// For the device strategy: what the host evaluates.
  llvm::ArrayRef<HostArgument> arguments;
  /// Instances of variable templates that it uses, which C++ constructs in no particular order.
  std::vector<const Object*> prerequisites;

  /// For the device strategy: the objects whose values, at its turn, its constructor may read.
  std::vector<const Object*> inputs;
  bool has_unseen_inputs = false;
  Sharing sharing;
  bool is_storage_used_by_host = false;

  /// For the bake strategy: its value, once that is evaluated.
  std::string bytes;
  /// If the plan changes the object, as it chooses an unmarked global's memory, `object` is this.
  std::shared_ptr<Object> copy;

  bool is_rewritten() const { return strategy != Strategy::none; }
  /// Whether it is a function's static that is declared in front of the function instead.
  bool leaves_function() const {
    return object->local && (is_registered() || strategy == Strategy::bake);
  }
  /// Whether the runtime library is told of it.
  bool is_registered() const {
    return strategy == Strategy::upload || strategy == Strategy::device ||
           (strategy == Strategy::storage && is_storage_used_by_host);
  }
  /// Whether its value is yet to be found, by running its constructor at build time.
  bool is_evaluated() const { return strategy == Strategy::bake && !object->unmarked; }
  bool runs_host_code() const {
    return strategy == Strategy::upload || strategy == Strategy::bake || !arguments.empty();
  }
  /// Whether the host's object is the user's own variable, which every file that has it shares.
  bool keeps_host_variable() const {
    return strategy == Strategy::upload &&
           (object->unmarked || (object->is_inline && !object->has_internal_linkage &&
                                 !object->needs_accessor() && !keeps_merged_symbol));
  }
  Part whole() const {
    Part part = object->whole();
    part.skips_unread = strategy != Strategy::device;
    return part;
  }
  /// Whether the runtime must know what is where in it.
  bool has_table() const;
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
  /// The objects that must be held open, where no registration sees to that.
  std::vector<const Object*> held_open;
  /// The objects of other files whose pointers host code follows, to it cannot tell what.
  std::vector<const Object*> followed;
  std::vector<Diagnostic> warnings;

  /// The host may point to these, and the runtime gives such pointers the device's values.
  std::vector<DynamicClass> classes;
  std::vector<FunctionName> functions;
  /// Of the objects that the host uses, all that a kernel may reach. One with no entry may reach
  /// all.
  struct KernelReach {
    FunctionName function;
    std::vector<const Object*> objects;
  };
  std::vector<KernelReach> kernels;
  /// In a module: the bodies of the kernels that must not run before it is initialized.
  std::set<Position> guarded_kernels;

  /// Those that must tell the runtime of their memory, as an object may point into it.
  std::vector<Allocator> allocators;

  /// In any device pass.
  LibraryCalls library;

  uint64_t constant_bytes = 0;

  /// As in the options.
  bool has_host_code = true;
  bool is_relocatable = true;
  bool is_for_clang = false;
  bool is_device_only = false;
  std::string upload_function;
  std::string runtime_headers;

  /// Whether the output may use the runtime's library and headers.
  bool has_runtime() const { return !is_device_only && upload_function.empty(); }
  bool changes_nothing() const {
    return declarations.empty() && uses.empty() && held_open.empty() && library.is_empty() &&
           upload_function.empty();
  }
  /// Whether something is rewritten only because the analysis cannot tell if the compiler takes it.
  bool is_unsure() const;
  /// The size of all the objects together.
  uint64_t device_bytes() const;
};

struct PlanOptions {
  bool construct_shared = false;
  bool bake = false;
  /// Whether the compiler is known to accept the file, so that only what it gets wrong may change.
  bool is_accepted = false;
  /// Whether the dialect is one that generated code can be written in.
  bool can_rewrite = true;
  /// Whether device code is compiled separately, as by -rdc=true.
  bool is_relocatable = true;
  bool is_for_clang = false;
  /// False for a cubin or PTX, in which all that the host could construct is baked.
  bool has_host_code = true;
  /// Whether the output must do without host code and without cuctor's headers, as for NVRTC.
  bool is_device_only = false;
  /// If given, the output does without cuctor, and defines this function to upload its objects.
  std::string upload_function;
  /// The folder of the runtime's headers, from which such outputs copy what they need.
  std::string runtime_headers;
  /// By an object's key: what went wrong when it was evaluated.
  std::map<std::string, Reason> failed_bakes;
};

/// Fails with every refusal at once.
llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options);

}  // namespace cuctor

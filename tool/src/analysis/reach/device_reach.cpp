#include "analysis/reach/device_reach.h"

#include <deque>
#include <map>

#include "analysis/flow/evaluator.h"
#include "analysis/reach/early_calls.h"
#include "analysis/reach/library_closure.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/clang_rules.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/standard_library.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::CXXRecordDecl;
using clang::FunctionDecl;
using clang::VarDecl;

/// How sure it is that the device runs a function. The surest comes first.
enum class Certainty {
  runs,
  /// The toolkit's templates or another file may lead to it.
  may_run,
  /// nvcc compiles it for the device all the same, and so needs the variables that it names.
  is_compiled,
};

/// Whether a value of `type` has a `container` in it, or in what its own containers hold.
bool holds(clang::QualType type, const CXXRecordDecl& container, const Unit& unit,
           llvm::DenseSet<const CXXRecordDecl*>& seen) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !seen.insert(record).second) return false;
  const auto has_it = [&](const auto& part) {
    return holds(part.getType(), container, unit, seen);
  };
  const auto is_element = [&](const clang::TemplateArgument& argument) {
    return argument.getKind() == clang::TemplateArgument::Type &&
           holds(argument.getAsType(), container, unit, seen);
  };
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  return record->getCanonicalDecl() == container.getCanonicalDecl() ||
         llvm::any_of(record->bases(), has_it) ||
         llvm::any_of(llvm::make_pointee_range(record->fields()), has_it) ||
         (instance != nullptr && owns_host_memory(*record) &&
          llvm::any_of(instance->getTemplateArgs().asArray(), is_element));
}

/// For a pointer, it is what that leads to.
bool holds(const VarDecl& variable, const CXXRecordDecl& container, const Unit& unit) {
  llvm::DenseSet<const CXXRecordDecl*> seen;
  const clang::QualType pointee = variable.getType()->getPointeeType();
  return holds(pointee.isNull() ? variable.getType() : pointee, container, unit, seen);
}

class DeviceWalk {
 public:
  DeviceWalk(const ObjectIndex& index, const Unit& unit)
      : index_(index), unit_(unit), graph_(unit, index.code), steps_(unit) {}

  DeviceReach run() && {
    const bool has_algorithms = has_parallel_algorithms(unit_.ast);
    for (const FunctionDecl* function : index_.device_functions)
      add_root(*function, has_algorithms);
    for (const FunctionDecl* member : index_.code.called_by_toolkit)
      queue(*member, Certainty::may_run);
    if (is_clang()) {
      for (const FunctionDecl* pattern : index_.device_templates)
        queue(*pattern, Certainty::may_run);
    }
    while (visit_pending() || admit_held_back()) {
    }
    for (const auto& [location, site] : failed_) refuse(site);
    is_clang() ? mark_for_clang() : declare_for_nvcc();
    find_unmarked();
    if (is_clang()) look_beyond_host_lambdas();
    check_parameters();
    reach_.on_device_too.insert_range(llvm::make_first_range(functions_));
    return std::move(reach_);
  }

 private:
  struct LibraryCall {
    FunctionEffects::Call call;
    const FunctionDecl* caller;
    Certainty certainty;
  };

  bool is_clang() const { return unit_.passes.rules == Passes::Rules::clang; }

  void declare_for_nvcc() {
    const auto gets_device_version = [&](const FunctionDecl& function) {
      return functions_.contains(function.getCanonicalDecl()) && !function.isDefaulted();
    };
    for (const auto& [function, certainty] : visited_) {
      if (declare_early(*function, gets_device_version, steps_, unit_, reach_))
        reach_.edits_libraries |= unit_.map.in_library(function->getLocation());
    }
    llvm::append_range(reach_.library.functions, llvm::make_second_range(functions_));
  }

  void mark_for_clang() {
    for (const clang::Decl* declaration : llvm::make_first_range(functions_)) {
      if (const auto* function = dyn_cast<FunctionDecl>(declaration))
        reach_.to_mark.push_back(function);
      reach_.edits_libraries |= unit_.map.in_library(declaration->getLocation());
    }
  }

  void add_root(const FunctionDecl& function, bool has_algorithms) {
    const Side side = body_side_of(function, unit_);
    const bool is_library = unit_.map.origin_of(function.getLocation()) != Source::Origin::user;
    const bool is_offered = is_called_by_other_files(function, unit_);
    // nvcc compiles a function for both sides even if only the host calls it.
    const bool is_called =
        function.isUsed() && side_of(function, unit_) == Side::both && !is_clang();
    if (side_of(function, unit_) == Side::kernel ||
        (side == Side::device &&
         (is_exported(function) || ((function.isUsed() || is_offered) && !is_library)))) {
      queue(function, Certainty::runs);
    } else if (has_algorithms && !is_library && is_called_by_toolkit(function, unit_)) {
      const bool is_functor = function.getOverloadedOperator() == clang::OO_Call;
      queue(function, is_functor ? Certainty::runs : Certainty::may_run);
    } else if ((is_offered && unit_.passes.is_relocatable) ||
               (is_clang() && (is_exported(function) || (side == Side::device && !is_library)))) {
      // Clang checks these, called or not.
      queue(function, Certainty::may_run);
    } else if (is_exported(function) || (is_called && !is_library)) {
      queue(function, Certainty::is_compiled);
    }
  }

  void queue(const FunctionDecl& function, Certainty certainty) {
    pending_[certainty].push_back(function.getCanonicalDecl());
  }

  bool visit_pending() {
    for (auto& [certainty, functions] : pending_) {
      if (functions.empty()) continue;
      const FunctionDecl* function = functions.front();
      functions.pop_front();
      const auto [known, is_new] = visited_.try_emplace(function, certainty);
      if (is_new || certainty < known->second) visit(*function, known->second = certainty);
      return true;
    }
    return false;
  }

  void visit(const FunctionDecl& function, Certainty certainty) {
    const DeviceSteps* steps = steps_.of(function);
    if (steps == nullptr) return;
    const auto queue_all = [&](const auto& targets) {
      for (const FunctionDecl* target : targets) {
        if (body_side_of(*target, unit_) != Side::host) queue(*target, certainty);
      }
    };
    for (const clang::Type* type : steps->indirect_calls) queue_all(graph_.targets_of(type));
    for (const FunctionEffects::Call& call : steps->calls) {
      if (call.is_virtual)
        queue_all(graph_.overriders_of(cast<clang::CXXMethodDecl>(*call.callee)));
      follow({call, &function, certainty});
    }
  }

  /// For a function that `--expt-relaxed-constexpr` lets the device run.
  bool may_drop_calls(const FunctionDecl& function) {
    if (!unit_.passes.relaxed_constexpr || !is_in_cxx_library(function, unit_)) return false;
    const DeviceSteps* steps = steps_.of(function);
    return steps != nullptr && llvm::any_of(steps->calls, [&](const FunctionEffects::Call& call) {
             return needs_device_caller(function, *call.callee, unit_);
           });
  }

  void follow(const LibraryCall& site) {
    const FunctionDecl& callee = *site.call.callee;
    const Provision provision = provision_of(callee, unit_);
    // A container's defaulted members run on the device only if all that they call can. So it is
    // with those that Clang takes for both sides, which might free what the host has allocated.
    const bool is_conditional =
        (callee.isDefaulted() || is_clang()) && container_served_by(callee) != nullptr;
    if (provision == Provision::native && !is_conditional && !may_drop_calls(callee)) {
      if (side_of(callee, unit_) != Side::kernel) queue(callee, site.certainty);
      return;
    }
    if (site.certainty == Certainty::is_compiled) return;
    const bool is_within_library = is_in_cxx_library(*site.caller, unit_);
    if (!is_within_library && !is_in_cxx_library(callee, unit_)) return;
    // The toolkit calls the host's where it knows that no kernel gets there.
    const bool is_given_functor =
        callee.getOverloadedOperator() == clang::OO_Call && site.certainty == Certainty::runs;
    const bool is_needed =
        (provision != Provision::stops || is_clang()) &&
        (is_within_library || is_given_functor || !unit_.map.in_toolchain(*site.caller));
    is_needed ? admit(site) : held_back_.push_back(site);
  }

  /// Once containers are in use, any code may be given their iterators.
  bool admit_held_back() {
    if (functions_.empty() || held_back_.empty()) return false;
    for (LibraryCall site : std::exchange(held_back_, {})) {
      site.certainty = Certainty::may_run;
      admit(site);
    }
    return true;
  }

  void admit(const LibraryCall& site) {
    const FunctionDecl& callee = *site.call.callee->getCanonicalDecl();
    if (functions_.contains(&callee)) return;
    const auto [known, is_new] = closures_.try_emplace(&callee);
    LibraryClosure& closure = known->second;
    if (is_new) closure = close_over(callee, steps_, unit_);
    if (!closure.obstacle && !is_library_supported(unit_))
      closure.obstacle = {Reason::unknown_library};
    if (closure.obstacle) {
      // Other libraries may call the host's where they know that no kernel gets there.
      const bool is_users = unit_.map.origin_of(site.caller->getLocation()) == Source::Origin::user;
      if (site.certainty == Certainty::runs && !unit_.map.in_toolchain(*site.caller) &&
          (is_users || container_served_by(callee) != nullptr))
        failed_.try_emplace(site.call.location, site);
      return;
    }

    if (functions_.empty()) reach_.library.first_call = unit_.map.place_of(site.call.location);
    for (const auto& entry : closure.declarations) functions_.insert(entry);
    reach_.library.needs_definitions |= !closure.supplied.empty();
    reach_.on_device_too.insert_range(closure.supplied);
    for (const FunctionDecl* callback : closure.callbacks) queue(*callback, site.certainty);
    if (const CXXRecordDecl* container = container_served_by(callee)) containers_.insert(container);
  }

  /// In a file that has no other use for the library, a function that is no container's is left to
  /// nvcc's verdict. It always is to Clang's, which has `std::complex` and drops no call.
  void refuse(const LibraryCall& site) {
    const FunctionDecl& callee = *site.call.callee->getCanonicalDecl();
    const CXXRecordDecl* container = container_served_by(callee);
    if (container == nullptr && (functions_.empty() || is_clang())) return;
    const Reason& obstacle = *closures_.at(&callee).obstacle;
    std::vector<GlobalUse> globals = steps_.of(*site.caller)->globals;
    llvm::append_range(globals, users_globals());
    const auto holder = llvm::find_if(globals, [&](const GlobalUse& each) {
      return container != nullptr && holds(*each.variable, *container, unit_);
    });
    Reason& refusal = reach_.library.refusals.emplace_back(
        obstacle.leads_to(holder != globals.end() ? Reason::cannot_call_on : Reason::cannot_call));
    refusal.place = unit_.map.place_of(site.call.location);
    refusal.subject = display_name(callee);
    if (holder != globals.end()) refusal.other = display_name(*holder->variable);
  }

  std::vector<GlobalUse> users_globals() {
    std::vector<GlobalUse> globals;
    for (const auto& [function, certainty] : visited_) {
      const DeviceSteps* steps = steps_.of(*function);
      if (steps != nullptr && !unit_.map.in_toolchain(*function))
        llvm::append_range(globals, steps->globals);
    }
    return globals;
  }

  bool may_relocate_pointers(llvm::ArrayRef<GlobalUse> globals) const {
    return llvm::any_of(globals, [&](const GlobalUse& use) {
      const VarDecl* definition = use.variable->getDefinition();
      const std::optional<Memory> memory = memory_of(*use.variable, unit_);
      if (!holds_pointer(use.variable->getType())) return false;
      return memory ? definition != nullptr && rejection_of(*definition, *memory, unit_)
                    : use.needs_copy;
    });
  }

  /// All instances of a template share an edit, so if one of them needs a copy there, all do.
  void find_unmarked() {
    const std::vector<GlobalUse> globals = users_globals();
    // The runtime could lead no pointer to Clang's copy, which a kernel would then tell apart.
    const bool replaces_clangs = is_clang() && may_relocate_pointers(globals);
    const auto is_users = [&](const VarDecl& variable) {
      return variable.isFileVarDecl() && !variable.getType()->isReferenceType() &&
             unit_.map.origin_of(variable.getLocation()) == Source::Origin::user &&
             spell_variable(variable);
    };
    llvm::DenseSet<clang::SourceLocation> edited;
    for (const GlobalUse& use : globals) {
      if (use.needs_copy || (use.has_clangs_copy && replaces_clangs && is_users(*use.variable)))
        edited.insert(use.name->getExprLoc());
    }
    for (const GlobalUse& use : globals) {
      if (edited.contains(use.name->getExprLoc()))
        reach_.unmarked[use.variable].try_emplace(use.name, use.may_be_constant);
    }
  }

  /// Clang checks only the calls that are written in bodies, so its silence proves little. It is
  /// believed about the host's lambdas that no device code is seen to call, as most never are.
  void look_beyond_host_lambdas() {
    llvm::SetVector<const FunctionDecl*> functions;
    for (const auto& [function, certainty] : visited_) {
      if (!is_host_lambda(*function, unit_)) functions.insert(function);
    }
    for (size_t i = 0; i != functions.size(); ++i) {
      const DeviceSteps* steps = steps_.of(*functions[i]);
      if (steps == nullptr) continue;
      for (const GlobalUse& use : steps->globals) reach_.beyond_host_lambdas.insert(use.variable);
      for (const FunctionEffects::Call& call : steps->calls) {
        const FunctionDecl* callee = call.callee->getCanonicalDecl();
        if (visited_.contains(callee)) functions.insert(callee);
      }
    }
  }

  /// A launch copies only the bytes of its arguments, and so does a `cudaMemcpy` to where they
  /// point.
  void check_parameters() {
    for (const auto& [function, certainty] : visited_) {
      if (side_of(*function, unit_) != Side::kernel) continue;
      for (const clang::ParmVarDecl* parameter : function->parameters()) {
        const auto* container = llvm::find_if(containers_, [&](const CXXRecordDecl* each) {
          return owns_host_memory(*each) && holds(*parameter, *each, unit_);
        });
        if (container == containers_.end()) continue;
        Reason& refusal = reach_.library.refusals.emplace_back(
            unit_.map
                .reason_at(parameter->getLocation(), Reason::stays_on_host,
                           display_name(**container))
                .leads_to(Reason::cannot_pass));
        refusal.subject = parameter->getNameAsString();
        refusal.other = display_name(*function);
      }
    }
  }

  const ObjectIndex& index_;
  const Unit& unit_;
  CallGraph graph_;
  DeviceStepCache steps_;
  std::map<Certainty, std::deque<const FunctionDecl*>> pending_;
  llvm::MapVector<const FunctionDecl*, Certainty> visited_;
  std::vector<LibraryCall> held_back_;
  std::map<const FunctionDecl*, LibraryClosure> closures_;
  /// Those that get a device version, and the containers that they serve.
  llvm::MapVector<const clang::Decl*, Redeclaration> functions_;
  llvm::SmallSetVector<const CXXRecordDecl*, 4> containers_;
  llvm::MapVector<clang::SourceLocation, LibraryCall> failed_;
  DeviceReach reach_;
};

}  // namespace

DeviceReach find_device_reach(const ObjectIndex& index, const Unit& unit) {
  return DeviceWalk(index, unit).run();
}

}  // namespace cuctor

#include "plan/device_tables.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuctor {
namespace {

/// Whether the host builds an object that may have such a pointer in it, or in what it leads to.
bool may_move(Layout::Kind kind, const Plan& plan) {
  return llvm::any_of(plan.decisions, [&](const Decision& decision) {
    return decision.has_table() && decision.strategy != Strategy::device &&
           decision.object->memory != Memory::managed &&
           find_followed(decision.whole(), [&](const Part& part) {
             return part.type->kind == kind || part.type->kind == Layout::Kind::pointer ||
                    part.type->kind == Layout::Kind::vtable;
           });
  });
}

bool is_vtable_read(const DynamicClass& described) {
  Part whole{described.layout};
  whole.skips_unread = true;
  return find_followed(whole, Layout::Kind::vtable).has_value();
}

void add_functions(const Findings& findings, Plan& plan) {
  for (const FunctionName& function : findings.host.code.functions) {
    const auto has_it = [&](const View& view) {
      return llvm::is_contained(view.code.functions, function);
    };
    if (llvm::all_of(findings.devices, has_it)) plan.functions.push_back(function);
  }
}

/// A device pass's kernels, by their names and types.
using KernelIndex = llvm::StringMap<const Kernel*>;

std::string key_of(const FunctionName& function) { return function.name + function.pointer_type; }

/// Absent if the kernel may reach any object.
std::optional<std::set<std::string>> reach_of(const FunctionName& function,
                                              llvm::ArrayRef<KernelIndex> passes) {
  std::set<std::string> objects;
  for (const KernelIndex& pass : passes) {
    const Kernel* kernel = pass.lookup(key_of(function));
    if (kernel == nullptr || !kernel->objects) return std::nullopt;
    objects.insert(kernel->objects->begin(), kernel->objects->end());
  }
  return objects;
}

void add_kernels(const Findings& findings, Plan& plan) {
  const auto is_updated = [](const Decision& each) {
    return each.is_registered() && each.sharing.is_used_by_host;
  };
  const auto updated = llvm::count_if(plan.decisions, is_updated);
  if (updated == 0) return;
  llvm::StringMap<const Decision*> registered;
  for (const Decision& decision : plan.decisions) {
    if (decision.is_registered()) registered[decision.object->key] = &decision;
  }
  std::vector<KernelIndex> passes;
  for (const View& view : findings.devices) {
    KernelIndex& index = passes.emplace_back();
    for (const Kernel& kernel : view.code.kernels) {
      if (kernel.function) index.try_emplace(key_of(*kernel.function), &kernel);
    }
  }
  for (const Kernel& kernel : findings.host.code.kernels) {
    const auto objects = kernel.function ? reach_of(*kernel.function, passes) : std::nullopt;
    if (!objects) continue;
    Plan::KernelReach reach{*kernel.function};
    auto unreached = updated;
    for (const std::string& key : *objects) {
      const Decision* decision = registered.lookup(key);
      if (decision == nullptr) continue;
      reach.objects.push_back(decision->object);
      unreached -= is_updated(*decision) ? 1 : 0;
    }
    if (unreached != 0) plan.kernels.push_back(std::move(reach));
  }
}

void guard_kernels(const Findings& findings, const Candidates& candidates, Plan& plan) {
  for (const Decision& decision : plan.decisions) {
    if (decision.strategy != Strategy::device) continue;
    const Object& object = *decision.object;
    const Candidate& candidate = *candidates.find(object.key);
    const bool is_reached_by_all = candidate.is_pointed_to || candidate.device_access().is_kept;
    for (const View& view : findings.devices) {
      for (const Kernel& kernel : view.code.kernels) {
        if (kernel.objects && kernel.objects->count(object.key) == 0 && !is_reached_by_all)
          continue;
        if (kernel.body) {
          plan.guarded_kernels.insert(*kernel.body);
        } else {
          plan.warnings.push_back(
              explain(Diagnostic::Severity::error,
                      {Reason::cannot_guard_kernel, kernel.place, object.name}));
        }
      }
    }
  }
}

}  // namespace

void add_device_tables(const Findings& findings, const Candidates& candidates,
                       const PlanOptions& options, Plan& plan) {
  if (!plan.has_host_code) return guard_kernels(findings, candidates, plan);
  if (may_move(Layout::Kind::vtable, plan))
    llvm::copy_if(candidates.classes, std::back_inserter(plan.classes), is_vtable_read);
  if (may_move(Layout::Kind::function, plan)) add_functions(findings, plan);
  // Under -rdc, a list could not name the objects of other files.
  if (!options.is_relocatable) add_kernels(findings, plan);
}

}  // namespace cuctor

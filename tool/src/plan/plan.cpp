#include "plan/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/ErrorHandling.h>

#include "plan/baking.h"
#include "plan/candidates.h"
#include "plan/checks.h"
#include "plan/choose_side.h"
#include "plan/in_function.h"

namespace cuctor {
namespace {

class Planner {
 public:
  Planner(const Findings& findings, const PlanOptions& options)
      : options_(options),
        host_globals_(&findings.host.host_globals),
        candidates_(findings),
        sides_(candidates_, options) {
    for (Candidate& candidate : candidates_) {
      if (candidate.rejection()) continue;
      for (const Mention& mention : candidate.object().construction.mentions) {
        static_users_[mention.object].push_back(&candidate);
      }
    }
  }

  llvm::Expected<Plan> plan() {
    // In the order of definition, so that each choice knows those before it.
    for (Candidate& candidate : candidates_) {
      if (const std::optional<std::string> rejection = candidate.rejection()) {
        rewrite(candidate, *rejection);
      }
    }
    for (Candidate& candidate : candidates_) {
      if (candidate.object().is_miscompiled) correct(candidate);
    }
    while (!rewritten_.empty()) rewrite_dependents(*rewritten_.pop_back_val());
    if (options_.bake || !options_.has_host_code) bake_uploads(candidates_, sides_, options_);
    return collect();
  }

 private:
  void rewrite(Candidate& candidate, const std::string& reason) {
    if (std::exchange(candidate.is_settled, true)) return;
    const Object& object = candidate.object();
    Decision& decision = candidate.decision;
    decision.reason = reason;
    decision.is_early = !candidate.rejection();
    if (object.memory == Memory::shared && object.local &&
        (object.no_init || !options_.construct_shared)) {
      decision.reason = object.no_init ? "it is set up by hand"
                                       : "nvcc skips its constructor, which --shared would run";
      return;
    }
    if (report(check_spelling(candidate, candidates_.variable_of(candidate), options_))) return;

    if (object.no_init) {
      decision.strategy = Strategy::storage;
      decision.reason = "it is marked CUCTOR_NO_INIT";
    } else if (object.memory == Memory::shared) {
      choose_for_shared(candidate);
    } else if (object.local) {
      choose_for_static(candidate);
    } else {
      choose_side(candidate);
    }
    if (decision.is_rewritten()) rewritten_.push_back(&candidate);
    if (decision.is_registered() && !object.shape->fields.empty()) note_targets(candidate);
  }

  void note_targets(Candidate& holder) {
    holder.is_pointed_to = true;
    for (const Mention& mention : holder.object().construction.mentions) {
      Candidate* other = candidates_.find(mention.object);
      if (other != nullptr && mention.access == Access::address) other->is_pointed_to = true;
    }
  }

  /// A file that nvcc compiles must stay as it is, so there a warning is all that can be given.
  void correct(Candidate& candidate) {
    if (!rewritten_.empty()) return rewrite(candidate, "nvcc would construct only part of it");
    const Object& object = candidate.object();
    report(warning(
        object,
        "nvcc constructs only part of " + quote(object.name) + ", and leaves the rest at zero",
        "use an array of one dimension, or write out its first element"));
  }

  void rewrite_dependents(const Candidate& candidate) {
    const std::string name = quote(candidate.object().name);
    for (Candidate* user : static_users_.lookup(candidate.object().key)) {
      rewrite(*user, "its initializer refers to " + name);
    }
    if (!whole_variables_.insert(candidate.object().variable).second) return;
    for (Candidate* sibling : candidates_.variable_of(candidate).instances) {
      if (sibling->object().is_defined) rewrite(*sibling, "it shares a template with " + name);
    }
  }

  void choose_side(Candidate& candidate) {
    const Object& object = candidate.object();
    if (report(check_layout(candidate)) ||
        report(check_contacts(object, sides_.contacts_of(object.construction))))
      return;

    const Objection against_host = sides_.against_host(candidate);
    const std::optional<Note> preference = preference_for_device(candidate);
    if (against_host.empty() && !preference) return build_on_host(candidate);
    const Objection against_device = sides_.against_device(candidate);
    if (against_device.empty()) {
      return build_on_device(candidate,
                             (against_host.empty() ? *preference : against_host.front()).text);
    }
    if (against_host.empty()) return build_on_host(candidate);

    report(refusal_by_both_sides(object, against_host, against_device, options_));
  }

  std::optional<Note> preference_for_device(Candidate& candidate) {
    const Object& object = candidate.object();
    if (object.construction.prefers_device) return object.construction.prefers_device;
    const auto is_host_access = [](const Use* use) { return use->is_host_read_or_write(); };
    if (llvm::any_of(candidates_.variable_of(candidate).uses, is_host_access)) return std::nullopt;
    if (object.parallel) return Note{object.place, "it is marked CUCTOR_PARALLEL"};
    return object.shape->function_pointer;
  }

  void build_on_host(Candidate& candidate) {
    candidate.decision.strategy = Strategy::upload;
    provide_values(candidate);
    note_prerequisites(candidate, sides_.contacts_of(candidate.object().construction));
  }

  void build_on_device(Candidate& candidate, const std::string& reason) {
    Decision& decision = candidate.decision;
    decision.strategy = Strategy::device;
    decision.reason = reason;
    decision.arguments = candidate.on_devices.front()->split.arguments;
    provide_values(candidate);
    sides_.note_built_on_device(candidate);
    const std::vector<Contact> contacts = sides_.device_contacts_of(candidate);
    note_prerequisites(candidate, contacts);
    // nvcc takes the address of a virtual base for a constant, but it must wait for its object.
    decision.is_early &= llvm::none_of(contacts, [](const Contact& contact) {
      return contact.reads && contact.other->rejection();
    });
  }

  /// nvcc leaves the host twin of an ordinary object at zero, unless it is const, and the runtime
  /// knows only the addresses of objects that it is told of.
  void provide_values(const Candidate& user) {
    std::vector<const Effects*> all = user.host_effects();
    // A value may come by way of a host global, whose own initializer read it.
    if (host_globals_ != nullptr &&
        llvm::any_of(all, [](const Effects* effects) { return effects->reads_host_state; })) {
      all.push_back(std::exchange(host_globals_, nullptr));
    }
    for (const Effects* effects : all) {
      for (const Contact& contact : sides_.contacts_of(*effects)) {
        const Object& other = contact.other->object();
        // One that nvcc refuses has its turn later, as it does in C++.
        if (!other.is_defined || other.memory == Memory::managed || contact.other->rejection()) {
          continue;
        }
        const bool may_keep_address = contact.takes_address && !user.object().shape->fields.empty();
        if (other.is_const ? may_keep_address && other.obstacles.empty() : !other.in_toolchain) {
          rewrite(*contact.other, "the construction of " + quote(user.object().name) + " uses it");
        }
      }
    }
  }

  static void note_prerequisites(Candidate& candidate, llvm::ArrayRef<Contact> contacts) {
    for (const Contact& contact : contacts) {
      const Object& other = contact.other->object();
      if (contact.other != &candidate && contact.reads && other.template_arguments &&
          !other.is_explicit_specialization) {
        candidate.decision.prerequisites.push_back(&other);
      }
    }
  }

  void choose_for_static(Candidate& candidate) {
    const Object& object = candidate.object();
    const std::optional<Note> objection = against_first_pass(candidate);

    const Variable& variable = candidates_.variable_of(candidate);
    const bool can_move_out = variable.declarations.front()->outside.has_value();
    if (can_move_out && (objection || object.memory == Memory::constant)) {
      return choose_side(candidate);
    }
    if (objection) {
      report(refusal(object, "cannot construct " + quote(object.name) + " inside its function",
                     {*objection, {{}, "move it to namespace scope"}}));
      return;
    }
    candidate.decision.strategy = Strategy::first_pass;
    candidate.decision.reason += "; the first thread to reach it constructs it";
    if (object.memory == Memory::constant && &candidate == variable.instances.front()) {
      report(warning(
          object,
          quote(object.name) + " is placed in global memory, as only its function can construct it",
          "move it to namespace scope to keep it in constant memory"));
    }
  }

  void choose_for_shared(Candidate& candidate) {
    const Object& object = candidate.object();
    const std::optional<Note> cause = against_per_block(candidate);
    if (!cause) {
      candidate.decision.strategy = Strategy::per_block;
      return;
    }
    report(refusal(object, "cannot construct " + quote(object.name) + " once per block",
                   {*cause, {{}, "declare it at the top of a kernel, or mark it CUCTOR_NO_INIT"}}));
  }

  bool report(std::optional<Diagnostic> diagnostic) {
    if (diagnostic) diagnostics_.push_back(std::move(*diagnostic));
    return diagnostic.has_value();
  }

  llvm::Expected<Plan> collect() {
    Plan plan;
    llvm::StringSet<> checked;
    for (Candidate& candidate : candidates_) {
      const Object& object = candidate.object();
      if (object.in_toolchain) continue;
      if (candidate.decision.reason.empty()) {
        candidate.decision.reason = object.is_defined ? "nvcc accepts it" : "it is only declared";
      }
      plan.decisions.push_back(candidate.decision);
      if (!candidate.decision.is_rewritten() || !checked.insert(object.variable).second) continue;
      const Variable& variable = candidates_.variable_of(candidate);
      check_uses(variable, options_.has_host_code, diagnostics_);
      // A static that moves out of its function is named through a reference, like any global.
      const bool has_accessor = !candidate.decision.leaves_function();
      llvm::copy_if(variable.uses, std::back_inserter(plan.uses), [&](const Use* use) {
        return use->kind == Use::Kind::declared_type || use->kind == Use::Kind::constant_call ||
               (use->kind == Use::Kind::compared_address && candidate.is_pointed_to) ||
               (use->kind == Use::Kind::name && (has_accessor || object.memory == Memory::managed));
      });
    }
    llvm::copy_if(candidates_.declarations(), std::back_inserter(plan.declarations),
                  [&](const Declaration* declaration) {
                    return llvm::any_of(declaration->declarators,
                                        [&](const Declarator& declarator) {
                                          return checked.contains(declarator.variable);
                                        });
                  });
    plan.has_host_code = options_.has_host_code;
    plan.constant_bytes = constant_bytes_of(plan.decisions);
    report(check_constant_bank(plan.decisions));

    const auto is_error = [](const Diagnostic& d) {
      return d.severity == Diagnostic::Severity::error;
    };
    if (llvm::any_of(diagnostics_, is_error)) {
      return llvm::make_error<Failure>(Failure::Kind::refusal, std::move(diagnostics_));
    }
    const auto built = llvm::find_if(
        plan.decisions, [](const Decision& d) { return d.strategy == Strategy::device; });
    if (!options_.has_host_code && built != plan.decisions.end()) {
      diagnostics_.push_back({Diagnostic::Severity::note, built->object->place,
                              quote(built->object->name) +
                                  " is built on the device: call cuctor_module_init after loading "
                                  "this module, and cuctor_module_fini before unloading it"});
    }
    plan.warnings = std::move(diagnostics_);
    return plan;
  }

  const PlanOptions& options_;
  /// Null once they have been provided for.
  const Effects* host_globals_;
  Candidates candidates_;
  Sides sides_;
  /// By an object's key: the objects that nvcc accepts, and whose initializers name it.
  llvm::StringMap<std::vector<Candidate*>> static_users_;
  /// Those whose dependents have not been looked at.
  llvm::SmallVector<const Candidate*> rewritten_;
  /// The variables of which every instance has been rewritten.
  llvm::StringSet<> whole_variables_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace

llvm::StringRef name_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::none:
      return "none";
    case Strategy::storage:
      return "storage";
    case Strategy::upload:
      return "upload";
    case Strategy::device:
    case Strategy::first_pass:
      return "device";
    case Strategy::bake:
      return "bake";
    case Strategy::per_block:
      return "shared";
  }
  llvm_unreachable("unknown strategy");
}

uint64_t Plan::device_bytes() const {
  uint64_t bytes = 0;
  for (const Decision& decision : decisions) bytes += decision.object->shape->size;
  return bytes;
}

llvm::Expected<Plan> make_plan(const Findings& findings, const PlanOptions& options) {
  return Planner(findings, options).plan();
}

}  // namespace cuctor

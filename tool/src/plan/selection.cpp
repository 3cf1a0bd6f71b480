#include "plan/selection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include "plan/checks.h"
#include "plan/choose_side.h"
#include "plan/in_function.h"
#include "plan/ordinary_code.h"

namespace cuctor {
namespace {

class Selection {
 public:
  Selection(Candidates& candidates, const PlanOptions& options)
      : candidates_(candidates), options_(options) {
    for (Candidate& candidate : candidates_) {
      if (candidate.rejection) continue;
      for (const Mention& mention : candidate.object().construction.mentions) {
        static_users_[mention.object].push_back(&candidate);
      }
    }
  }

  std::vector<Diagnostic> run() && {
    for (Candidate& candidate : candidates_) {
      if (const std::optional<Unmarked>& unmarked = candidate.object().unmarked)
        rewrite(candidate,
                {unmarked->is_named ? Reason::named_on_device : Reason::reached_on_device,
                 unmarked->use, "", "", unmarked->use.line});
    }
    // In the order of definition, so that each choice knows those before it.
    for (Candidate& candidate : candidates_) {
      if (candidate.rejection) rewrite(candidate, *candidate.rejection);
    }
    for (Candidate& candidate : candidates_) {
      const Object& object = candidate.object();
      if (object.is_miscompiled && (!object.local || candidate.device_access().is_used)) {
        rewrite(candidate, {object.rejection && object.local ? Reason::constructed_without_lock
                                                             : Reason::partly_constructed,
                            object.place});
      }
      if (!options_.has_host_code) continue;
      rewrite_for_host(candidate);
      if (!candidates_.knows_device_code) continue;
      if (auto refused = check_both_sides(candidate)) diagnostics_.push_back(*refused);
    }
    while (!rewritten_.empty()) rewrite_dependents(*rewritten_.pop_back_val());
    return std::move(diagnostics_);
  }

 private:
  /// Host code would see zeros in a plain object, and the device none of its writes.
  void rewrite_for_host(Candidate& candidate) {
    const Object& object = candidate.object();
    const HostAccess& host = object.host;
    if (candidate.is_settled || candidate.on_host == nullptr || !object.is_defined ||
        object.in_toolchain || object.local ||
        (object.memory != Memory::constant && object.memory != Memory::device))
      return;
    const bool is_used = (host.first || host.is_handed_out) && !object.has_value_on_host();
    if (!is_used && !host.is_moved_by_hand) return;
    // A `void*` may be no more than the symbol's handle in a correct program, which must go on
    // building, and whose copies to the symbol must arrive as they are.
    if (!host.first && !host.is_moved_by_hand) {
      if (!options_.can_rewrite) return;
      Decision& decision = candidate.decision;
      decision.copy = std::make_shared<Object>(object);
      decision.copy->keeps_host_pointers |= !object.has_initial_value;
      decision.object = decision.copy.get();
    }
    rewrite(candidate, {Reason::used_by_host, host.first.value_or(object.place)});
  }

  void rewrite(Candidate& candidate, const Reason& reason) {
    if (std::exchange(candidate.is_settled, true)) return;
    Decision& decision = candidate.decision;
    decision.reason = reason;
    decision.is_early = !candidate.rejection || candidate.object().is_constant_initialized;
    decision.is_plain = !candidate.rejection && !candidate.object().is_miscompiled;
    decision.keeps_merged_symbol =
        decision.is_plain && options_.is_relocatable && !candidate.object().is_const;
    if (std::optional<Diagnostic> message = choose_strategy(candidate))
      diagnostics_.push_back(*message);
    if (!decision.is_rewritten()) return;
    if (!candidate.object().unmarked) {
      provide_values(candidate);
      rewritten_.push_back(&candidate);
    }
    if (!decision.is_registered() || !has_followed_pointer(candidate.object().whole())) return;
    candidate.is_pointed_to = true;
    for (const Mention& mention : candidate.object().construction.mentions) {
      Candidate* other = candidates_.find(mention.object);
      if (other != nullptr) other->is_pointed_to = true;
    }
  }

  std::optional<Diagnostic> choose_strategy(Candidate& candidate) {
    const Object& object = candidate.object();
    Decision& decision = candidate.decision;
    if (object.unmarked) return choose_for_unmarked(candidate, candidates_, options_);
    const bool is_shared = object.memory == Memory::shared;
    const bool can_skip_constructor = decision.reason.kind != Reason::refused_by_compiler;
    if (is_shared && object.local && can_skip_constructor &&
        (object.no_init || !options_.construct_shared)) {
      const auto needy = llvm::find_if(candidate.on_devices, [](const Object* view) {
        return view->local->unset_member.has_value();
      });
      if (needy == candidate.on_devices.end()) {
        decision.reason = {object.no_init ? Reason::set_up_by_hand : Reason::constructor_skipped};
        return std::nullopt;
      }
      decision.reason = *(*needy)->local->unset_member;
      // A guess is no ground to refuse a program that may be right.
      if (decision.reason.kind == Reason::constructor_may_be_needed &&
          choose_for_shared(candidate)) {
        decision.reason = {Reason::constructor_skipped};
        return std::nullopt;
      }
    }
    if (auto refused = check_spelling(candidate, candidates_.variable_of(candidate), options_))
      return refused;
    if (object.no_init) {
      decision.strategy = Strategy::storage;
      decision.reason = {Reason::marked_no_init, object.place};
      decision.is_storage_used_by_host |= options_.has_host_code && !object.local && !is_shared &&
                                          object.memory != Memory::managed &&
                                          (object.host.first || object.host.is_moved_by_hand);
      decision.is_early = true;
      return std::nullopt;
    }
    return is_shared      ? choose_for_shared(candidate)
           : object.local ? choose_for_static(candidate, candidates_, options_)
                          : choose_side(candidate, candidates_, options_);
  }

  void rewrite_dependents(const Candidate& candidate) {
    const Object& object = candidate.object();
    for (Candidate* user : static_users_.lookup(object.key)) {
      if (!object.local)
        rewrite(*user, {Reason::refers_to_rewritten, user->object().place, object.name});
    }
    if (!whole_variables_.insert(object.variable).second) return;
    for (Candidate* sibling : candidates_.variable_of(candidate).instances) {
      if (sibling->object().is_defined)
        rewrite(*sibling, {Reason::shares_template, sibling->object().place, object.name});
    }
  }

  /// Host code sees zero in a plain device object, unless it is const, and the runtime knows only
  /// the addresses of objects that it is told of.
  void provide_values(const Candidate& user) {
    for (const Effects* effects : user.host_effects()) {
      for (const Contact& contact : contacts_of(*effects, candidates_)) {
        const Object& other = contact.other->object();
        if (other.no_init && !other.local && other.memory != Memory::managed &&
            options_.has_host_code)
          contact.other->decision.is_storage_used_by_host |= contact.reads;
        // One that the compiler refuses has its turn later, as it does in C++.
        if (!other.is_defined || other.local || other.memory == Memory::managed ||
            contact.other->rejection || contact.other->on_host == nullptr)
          continue;
        const bool may_keep_address = has_followed_pointer(user.object().whole());
        if (other.has_value_on_host() ? may_keep_address && !other.obstacle : !other.in_toolchain) {
          rewrite(*contact.other, {Reason::used_by_construction, other.place, user.object().name});
        }
      }
    }
  }

  Candidates& candidates_;
  const PlanOptions& options_;
  /// By an object's key: the objects that the compiler accepts, and whose initializers name it.
  llvm::StringMap<std::vector<Candidate*>> static_users_;
  /// Those whose dependents have not been looked at.
  llvm::SmallVector<const Candidate*> rewritten_;
  /// The variables of which every instance has been rewritten.
  llvm::StringSet<> whole_variables_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace

std::vector<Diagnostic> select_objects(Candidates& candidates, const PlanOptions& options) {
  return Selection(candidates, options).run();
}

}  // namespace cuctor

#include "plan/candidates.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <set>

namespace cuctor {
namespace {

bool is_spelled_alike(const Declaration& a, const Declaration& b) {
  return a.whole == b.whole && a.specifiers == b.specifiers && a.attributes == b.attributes &&
         llvm::equal(a.declarators, b.declarators, [](const Declarator& x, const Declarator& y) {
           return std::tie(x.name, x.tail, x.equals, x.bound, x.deduced_type) ==
                  std::tie(y.name, y.tail, y.equals, y.bound, y.deduced_type);
         });
}

std::optional<Reason> rejection_of(const Candidate& candidate, bool is_accepted) {
  const Object* on_host = candidate.on_host;
  const auto in_device_pass = llvm::find_if(
      candidate.on_devices, [](const Object* view) { return view->rejection.has_value(); });
  if (in_device_pass != candidate.on_devices.end()) {
    // A skipped constructor draws only a warning.
    const Object& view = **in_device_pass;
    if (is_accepted && view.memory != Memory::shared) return std::nullopt;
    return on_host != nullptr && on_host->rejection && !on_host->local ? on_host->rejection
                                                                       : view.rejection;
  }
  // The host pass does not look into device functions.
  if (on_host == nullptr || !on_host->rejection || on_host->local) return std::nullopt;
  const bool is_emptied = llvm::any_of(candidate.on_devices, [&](const Object* view) {
    return view->construction.fingerprints.size() < on_host->construction.fingerprints.size();
  });
  if (is_emptied) return {{Reason::emptied_for_device, on_host->place}};
  return is_accepted ? std::nullopt : on_host->rejection;
}

/// An unmarked global matters only if a device pass needs it. One whose mark is under
/// `__CUDA_ARCH__` is two variables, each with the initializer's value.
llvm::StringSet<> find_needed_copies(const std::deque<View>& devices, const PlanOptions& options) {
  llvm::StringSet<> needed;
  bool is_any_needed = !options.is_accepted;
  for (const View& view : devices) {
    for (const Object& object : view.objects) {
      if (!object.unmarked) continue;
      needed.insert(object.key);
      is_any_needed |= object.unmarked->may_go_unnoticed;
    }
  }
  if (!is_any_needed) needed.clear();
  return needed;
}

}  // namespace

DeviceAccess Candidate::device_access() const {
  DeviceAccess all{false, false, false, false};
  for (const Object* view : on_devices) {
    for (const auto fact :
         {&DeviceAccess::is_used, &DeviceAccess::writes, &DeviceAccess::writes_owned,
          &DeviceAccess::is_kept, &DeviceAccess::frees, &DeviceAccess::is_seen_to_write})
      all.*fact |= view->device.*fact;
  }
  return all;
}

std::vector<const Effects*> Candidate::host_effects() const {
  std::vector<const Effects*> effects;
  for (const HostArgument& argument : decision.arguments) effects.push_back(&argument.effects);
  if (decision.strategy == Strategy::upload || decision.strategy == Strategy::bake) {
    effects.push_back(&object().construction);
    if (const std::optional<Effects>& destruction = object().destruction)
      effects.push_back(&*destruction);
  }
  return effects;
}

Candidates::Candidates(const Findings& findings, const PlanOptions& options) {
  const std::deque<View>& devices = findings.devices;
  const llvm::StringSet<> needed = find_needed_copies(devices, options);
  const auto matters = [&](const Object& object) {
    return !object.unmarked || needed.contains(object.key);
  };
  for (const Object& object : llvm::make_filter_range(findings.host.objects, matters))
    candidate_for(object).on_host = &object;
  for (const View& view : devices) {
    for (const Object& object : llvm::make_filter_range(view.objects, matters))
      candidate_for(object).on_devices.push_back(&object);
  }
  for (Candidate& candidate : all_) {
    candidate.is_in_every_pass =
        candidate.on_host != nullptr && candidate.on_devices.size() == devices.size();
    candidate.rejection = rejection_of(candidate, options.is_accepted);
  }

  std::map<Position, const Declaration*> declarations;
  std::set<std::tuple<Use::Kind, Position, std::string, unsigned, unsigned, bool>> uses;
  const auto add_spellings = [&](const View& view) {
    for (const Declaration& declaration : view.declarations) {
      const auto [known, is_new] = declarations.try_emplace(declaration.whole.begin, &declaration);
      if (is_new) declarations_.push_back(&declaration);
      for (const Declarator& declarator : declaration.declarators) {
        Variable& entry = variable(declarator.variable);
        entry.is_spelled_by_pass |= is_new ? &view != &findings.host && !entry.declarations.empty()
                                           : !is_spelled_alike(*known->second, declaration);
        if (is_new) entry.declarations.push_back(&declaration);
      }
    }
    for (const Use& use : view.uses) {
      if (uses.emplace(use.kind, use.span.begin,
                       use.variable + " " + use.object + " " + use.place.file, use.place.line,
                       use.place.column, use.may_write)
              .second) {
        variable(use.variable).uses.push_back(&use);
      }
    }
  };
  add_spellings(findings.host);
  llvm::for_each(findings.devices, add_spellings);
  join_classes(findings);
  knows_device_code = llvm::all_of(devices, [](const View& view) { return view.code.is_known; });
}

void Candidates::join_classes(const Findings& findings) {
  unmovable_classes = findings.host.code.reached_classes;
  for (const DynamicClass& on_host : findings.host.code.classes) {
    const DynamicClass* on_device = nullptr;
    const bool is_everywhere = llvm::all_of(findings.devices, [&](const View& view) {
      const auto found = llvm::find_if(view.code.classes, [&](const DynamicClass& each) {
        return each.spelling == on_host.spelling && !find_difference(*each.layout, *on_host.layout);
      });
      on_device = found != view.code.classes.end() ? &*found : nullptr;
      return on_device != nullptr;
    });
    Part whole{on_host.layout};
    whole.skips_unread = true;
    if (!is_everywhere || find_hidden_pointer(whole) ||
        find_followed(whole, Layout::Kind::long_double))
      continue;
    classes.emplace_back(*on_device).layout = on_host.layout;
    unmovable_classes.erase(on_host.layout->name);
  }
}

Candidate& Candidates::candidate_for(const Object& object) {
  Candidate*& candidate = by_key_[object.key];
  if (candidate == nullptr) {
    candidate = &all_.emplace_back();
    if (object.unmarked) candidate->decision.copy = std::make_shared<Object>(object);
    candidate->decision.object = object.unmarked ? candidate->decision.copy.get() : &object;
    candidate->decision.reason = {object.is_defined ? Reason::accepted : Reason::only_declared};
    variable(object.variable).instances.push_back(candidate);
  }
  return *candidate;
}

}  // namespace cuctor

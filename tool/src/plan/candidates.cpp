#include "plan/candidates.h"

#include <llvm/ADT/STLExtras.h>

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

}  // namespace

std::optional<Reason> Candidate::rejection() const {
  // The host pass does not look into device functions.
  if (on_host != nullptr && on_host->rejection && !on_host->local) return on_host->rejection;
  for (const Object* view : on_devices) {
    if (view->rejection) return view->rejection;
  }
  return std::nullopt;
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

Candidates::Candidates(const Findings& findings) {
  const std::deque<View>& devices = findings.devices;
  for (const Object& object : findings.host.objects) candidate_for(object).on_host = &object;
  for (const View& view : devices) {
    for (const Object& object : view.objects) candidate_for(object).on_devices.push_back(&object);
  }
  for (Candidate& candidate : all_) {
    candidate.is_in_every_pass =
        candidate.on_host != nullptr && candidate.on_devices.size() == devices.size();
    has_remote_objects |= !candidate.object().is_defined && !candidate.object().in_toolchain;
  }

  std::map<Position, const Declaration*> declarations;
  std::set<std::tuple<Use::Kind, Position, std::string, unsigned, unsigned>> uses;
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
      if (uses.emplace(use.kind, use.span.begin, use.variable + " " + use.place.file,
                       use.place.line, use.place.column)
              .second) {
        variable(use.variable).uses.push_back(&use);
      }
    }
  };
  add_spellings(findings.host);
  llvm::for_each(findings.devices, add_spellings);
}

Candidate& Candidates::candidate_for(const Object& object) {
  Candidate*& candidate = by_key_[object.key];
  if (candidate == nullptr) {
    candidate = &all_.emplace_back();
    candidate->decision.object = &object;
    candidate->decision.reason = {object.is_defined ? Reason::accepted : Reason::only_declared};
    variable(object.variable).instances.push_back(candidate);
  }
  return *candidate;
}

}  // namespace cuctor

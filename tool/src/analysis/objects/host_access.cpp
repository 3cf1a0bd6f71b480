#include "analysis/objects/host_access.h"

#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {

std::vector<Use> find_host_accesses(const ObjectIndex& index, CallGraph& graph) {
  const Unit& unit = graph.unit();
  std::optional<llvm::DenseSet<const clang::FunctionDecl*>> on_host;
  const auto is_reached_from_host = [&](const clang::FunctionDecl* function) {
    if (!on_host) {
      on_host.emplace();
      for (const Reached& each : graph.from(index.code.host_code)) on_host->insert(each.function);
    }
    return on_host->contains(function);
  };

  std::vector<Use> uses;
  for (const ObjectIndex::Reference& reference : index.references) {
    const std::optional<Treatment>& treatment = reference.treatment;
    if (!treatment || reference.initializes_device_object || reference.variable->isLocalVarDecl())
      continue;
    Use use{Use::Kind::host_access, variable_of(*reference.variable, unit),
            key_of(*reference.variable, unit),
            unit.map.place_of(reference.expression->getExprLoc())};
    use.access = treatment->is_lent ? Access::read : treatment->access;
    use.may_change = treatment->access != Access::read && !treatment->is_const;
    use.may_follow = use.access == Access::address && !treatment->is_only_named;
    if (use.access == Access::address && !use.may_change && !use.may_follow) continue;
    use.is_expected = treatment->is_lent;
    if (const clang::FunctionDecl* function = reference.function) {
      const Side side = body_side_of(*function, unit);
      if (side != Side::host && (side != Side::both || !is_reached_from_host(function))) continue;
      use.is_expected |= side == Side::both || graph.reached().contains(function);
    }
    uses.push_back(std::move(use));
  }
  return uses;
}

}  // namespace cuctor

#include "analysis/flow/other_files.h"

#include "analysis/flow/evaluator.h"
#include "analysis/rules/accepted_objects.h"
#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::VarDecl;

bool is_named_by_other_hosts(const VarDecl* variable, const Unit& unit) {
  return variable != nullptr && variable->isExternallyVisible() && !memory_of(*variable, unit) &&
         !unit.map.in_toolchain(*variable) &&
         (!variable->isStaticLocal() || unit.map.source_of(variable->getLocation()) != main_source);
}

}  // namespace

bool is_plain_object(const Region& region, const Unit& unit) {
  const VarDecl* variable = region.root().variable;
  const std::optional<Memory> memory =
      variable != nullptr ? memory_of(*variable, unit) : std::nullopt;
  const VarDecl* definition = memory ? variable->getDefinition() : nullptr;
  return memory && (definition == nullptr || !rejection_of(*definition, *memory, unit));
}

void follow_on_other_hosts(PointerFlow& flows, MemoryGraph& memory) {
  const Unit& unit = flows.unit();
  // Each variable, and what it has led to since before this file's code ran.
  llvm::MapVector<const VarDecl*, Pointers> holders;
  for (const clang::Decl* code : flows.graph().index().host_code) {
    const auto* variable = dyn_cast<VarDecl>(code);
    if (is_named_by_other_hosts(variable, unit))
      holders[variable->getCanonicalDecl()].push_back({flows.regions().global(*variable)});
  }
  for (const auto& [identity, stores] : memory.stores()) {
    const Region* region = stores.empty() ? nullptr : stores.front().at.to;
    const VarDecl* variable = region != nullptr ? region->root().variable : nullptr;
    if (is_named_by_other_hosts(variable, unit))
      holders[variable].push_back(
          {region->depth == 0 ? flows.regions().global(*variable) : region});
  }
  for (const auto& [holder, regions] : holders) {
    Pointers targets = memory.closure(regions);
    llvm::erase_if(targets, [&](const Pointer& each) {
      return flows.graph().index().typeless_uses.contains(each.to->root().use) &&
             is_plain_object(*each.to, unit);
    });
    memory.touch(targets, Touch::unseen, holder->getLocation());
  }
}

void follow_in_other_kernels(llvm::ArrayRef<const VarDecl*> objects, PointerFlow& flows,
                             MemoryGraph& memory) {
  for (const VarDecl* object : objects) {
    if (!holds_pointer(object->getType())) continue;
    Pointers targets = memory.closure(Pointer{flows.regions().global(*object)});
    llvm::erase_if(targets, [&](const Pointer& each) { return each.to->variable == object; });
    for (const Touch touch : {Touch::write, Touch::kept})
      memory.touch(targets, touch, object->getLocation());
  }
}

}  // namespace cuctor

#include "analysis/flow/program_flow.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

bool is_host_global(const Region& region, const Unit& unit) {
  const VarDecl* variable = region.root().variable;
  return variable != nullptr && !memory_of(*variable, unit) && !unit.map.in_toolchain(*variable);
}

uint64_t alignment_shown_by(const Touches& touches) {
  return touches.has(Touch::aligned_to_256)  ? 256
         : touches.has(Touch::aligned_to_64) ? 64
         : touches.has(Touch::aligned_to_16) ? 16
                                             : 0;
}

void note_stores(const Flow& flow, const VarDecl* object, const Unit& unit, Effects& effects) {
  for (const auto& [at, value, location] : flow.stores) {
    const Region& holder = at.to->root();
    effects.may_hide_address |= holder.kind == Region::Kind::untyped;
    if (at.field != nullptr && value.to->kind == Region::Kind::heap) {
      const clang::QualType pointee =
          unit.ast.getBaseElementType(at.field->getType())->getPointeeType();
      if (!pointee.isNull() && pointee->isIncompleteType())
        effects.upcasts.insert(layout_name(pointee.getUnqualifiedType(), unit.ast));
    }
    if (at.is_untyped && !effects.pointer_in_bytes &&
        (holder.kind == Region::Kind::heap || holder.variable == object))
      effects.pointer_in_bytes = unit.map.reason_at(location, Reason::pointer_in_bytes);
    if (object != nullptr && value.to->variable == object && at.to->variable != object &&
        holder.kind != Region::Kind::outside && holder.kind != Region::Kind::untyped &&
        !effects.address_escapes)
      effects.address_escapes = unit.map.reason_at(location, Reason::address_escapes);
  }
}

}  // namespace

const VarDecl* object_of(const Region& region, const Unit& unit) {
  const VarDecl* variable = region.root().variable;
  return variable != nullptr && is_lasting_object(*variable, unit) ? variable : nullptr;
}

void ProgramFlow::run(const Flow& flow, const void* origin) {
  // Each caller has memory of its own for its arguments.
  Regions& regions = flows_.regions();
  const Pointers unknown = {
      {regions.loaded(regions.of(Region::Kind::argument, origin), nullptr, true)}};
  constexpr size_t most_slots = 64;
  size_t version = 0;
  do {
    version = memory_.version();
    memory_.apply(flow, std::vector(most_slots, unknown), origin, {});
  } while (version != memory_.version());
}

void ProgramFlow::run(const Flow& flow, const void* origin, const VarDecl* object,
                      Effects& effects) {
  const Unit& unit = flows_.unit();
  const auto leads_through_host_global = [&](const auto& entry) {
    return is_host_global(*entry.first, unit);
  };
  if (llvm::any_of(flow.touches, leads_through_host_global) &&
      !std::exchange(has_host_globals_, true))
    run_host_globals();
  memory_.take_touches();
  memory_.run_on_device(effects.device_only.has_value());
  run(flow, origin);
  memory_.run_on_device(false);

  effects.calls_unseen = flow.calls_unseen;
  note_stores(flow, object, unit, effects);
  llvm::StringMap<size_t> positions;
  for (const auto& [position, mention] : llvm::enumerate(effects.mentions))
    positions.try_emplace(mention.object, position);
  const auto mention_of = [&](const VarDecl& variable, clang::SourceLocation where) -> Mention& {
    const auto [known, is_new] =
        positions.try_emplace(key_of(variable, unit), effects.mentions.size());
    if (is_new) effects.mentions.push_back({known->first().str(), unit.map.place_of(where)});
    return effects.mentions[known->second];
  };
  for (const auto& [region, touches] : memory_.take_touches()) {
    const VarDecl* variable = object_of(*region, unit);
    if (variable == nullptr) continue;
    if (touches.has(Touch::numbered) && region->depth == 0 && !effects.address_as_number)
      effects.address_as_number =
          unit.map.reason_at(touches.where(Touch::numbered), Reason::address_as_number);
    if (variable == object) {
      if (region->depth == 0)
        effects.alignment = std::max(effects.alignment, alignment_shown_by(touches));
      effects.is_kept_unseen |= touches.has(Touch::unseen);
      continue;
    }
    // Unseen code can name another file's object itself, and answers for what it does with it.
    if (touches.has(Touch::unseen) && !variable->hasDefinition() &&
        !positions.contains(key_of(*variable, unit)))
      continue;
    for (const Touch touch : {Touch::read, Touch::write, Touch::unseen}) {
      if (!touches.has(touch)) continue;
      Mention& mention = mention_of(*variable, touches.where(touch));
      mention.reads = true;
      mention.writes |= touch != Touch::read && (region->depth != 0 || is_writable(*variable));
    }
  }
}

void ProgramFlow::construct(const VarDecl& object, Effects& effects) {
  objects_.push_back(object.getCanonicalDecl());
  run(flows_.of_initializing(object), &object, object.getCanonicalDecl(), effects);
}

void ProgramFlow::destroy(const VarDecl& object, Effects& effects) {
  run(flows_.of_destroying(object), &object, object.getCanonicalDecl(), effects);
}

void ProgramFlow::evaluate(const clang::Expr& expression, Effects& effects) {
  run(flows_.of(expression), &expression, nullptr, effects);
}

void ProgramFlow::run_host_globals() {
  for (const clang::Decl* code : flows_.graph().index().host_code) {
    if (const auto* variable = dyn_cast<VarDecl>(code))
      run(flows_.of_initializing(*variable), variable);
  }
}

void ProgramFlow::run_exit_code() {
  const CodeIndex& index = flows_.graph().index();
  for (const clang::Decl* code : index.host_code) {
    if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(code))
      run_function(*destructor);
  }
  for (const clang::FunctionDecl* function : index.indirect_targets) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (function->param_empty() && function->getReturnType()->isVoidType() &&
        side_of(*function, flows_.unit()) != Side::kernel &&
        (method == nullptr || method->getParent()->isCapturelessLambda()))
      run_function(*function);
  }
}

void ProgramFlow::run_function(const clang::FunctionDecl& function) {
  const Flow* flow = flows_.of(function);
  if (flow == nullptr) return;
  run(*flow, &function);
  // A caller that is out of sight gets what it returns, or stores in its arguments.
  const bool is_entry = side_of(function, flows_.unit()) == Side::kernel ||
                        function.getOverloadedOperator() == clang::OO_Call;
  if (!is_entry && (!function.isExternallyVisible() || function.isInlined() ||
                    function.isTemplateInstantiation()))
    return;
  Regions& regions = flows_.regions();
  const Pointer arguments{
      regions.loaded(regions.of(Region::Kind::argument, &function), nullptr, true)};
  const Pointers given = memory_.closure(arguments);
  memory_.touch(given, Touch::unseen, function.getLocation());
  if (function.getReturnType()->isVoidPointerType()) return;
  for (const Touch touch : {Touch::read, Touch::write}) {
    if (function.getReturnType()->isPointerOrReferenceType())
      memory_.touch(given, touch, function.getLocation());
  }
}

llvm::DenseSet<const VarDecl*> ProgramFlow::find_shared_memory() {
  const Unit& unit = flows_.unit();
  // What a global leads to, short of the device objects, which are followed by name.
  const auto owned_by = [&](const Region* global) {
    llvm::SetVector<const Region*> owned;
    owned.insert(global);
    for (size_t i = 0; i != owned.size(); ++i) {
      for (const Store& store : memory_.stores_in(owned[i])) {
        const Region* value = store.value.to;
        if (value->kind == Region::Kind::heap || is_host_global(*value, unit)) owned.insert(value);
      }
    }
    return owned;
  };
  llvm::DenseSet<const Region*> of_host;
  for (const auto& [identity, stores] : memory_.stores()) {
    if (!stores.empty() && is_host_global(*stores.front().at.to, unit))
      of_host.insert_range(owned_by(stores.front().at.to));
  }
  llvm::DenseSet<const VarDecl*> sharing;
  for (const VarDecl* object : objects_) {
    const auto is_shared = [&](const Region* region) {
      return of_host.contains(region) ||
             (is_host_global(*region, unit) && is_writable(*region->root().variable));
    };
    if (llvm::any_of(owned_by(flows_.regions().global(*object)), is_shared)) sharing.insert(object);
  }
  return sharing;
}

ProgramFlow::Rest ProgramFlow::run_rest() {
  const CodeIndex& index = flows_.graph().index();
  Rest rest;
  size_t version = 0;
  do {
    version = memory_.version();
    memory_.take_touches();
    run_host_globals();
    rest.before_main = memory_.take_touches();

    for (const clang::Decl* code : index.host_code) {
      const auto* variable = dyn_cast<VarDecl>(code);
      if (variable == nullptr) {
        run_function(*cast<clang::FunctionDecl>(code));
      } else if (variable->isExternallyVisible() &&
                 !variable->getType()->getBaseElementTypeUnsafe()->isVoidPointerType()) {
        memory_.touch(memory_.closure(Pointer{flows_.regions().global(*variable)}), Touch::unseen,
                      variable->getLocation());
      }
    }
    rest.on_host = memory_.take_touches();

    memory_.run_on_device(true);
    for (const clang::FunctionDecl* function : index.device_entries) run_function(*function);
    memory_.run_on_device(false);
    rest.on_device = memory_.take_touches();
  } while (version != memory_.version());
  run_exit_code();
  rest.at_exit = memory_.take_touches();
  rest.sharing_memory = find_shared_memory();
  return rest;
}

}  // namespace cuctor

#include "analysis/flow/program_flow.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/flow/other_files.h"
#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::VarDecl;

bool is_host_global(const Region& region, const Unit& unit) {
  const VarDecl* variable = region.root().variable;
  return variable != nullptr && !is_device_object(*variable, unit) &&
         !unit.map.in_toolchain(*variable);
}

uint64_t alignment_shown_by(const Touches& touches) {
  return touches.has(Touch::aligned_to_256)  ? 256
         : touches.has(Touch::aligned_to_64) ? 64
         : touches.has(Touch::aligned_to_16) ? 16
                                             : 0;
}

bool is_of_library(const clang::Decl& decl, const Unit& unit) {
  return unit.map.origin_of(decl.getLocation()) != Source::Origin::user;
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
  const std::vector arguments(most_slots, unknown);
  size_t version = 0;
  do {
    version = memory_.version();
    memory_.apply(flow, arguments, origin, {});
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
  AllTouches all = memory_.take_touches();
  if (const auto* crowd = all.find(memory_.crowd()); crowd != all.end()) {
    // To mention each member here would take the square of their number. They count as used by a
    // global's initializer instead, and the device may read any of them.
    const Touches touches = crowd->second;
    effects.calls_unseen = true;
    if (touches.has(Touch::write) || touches.has(Touch::unseen))
      effects.lost_write =
          unit.map.reason_at(touches.where(Touch::write), Reason::too_many_targets);
    if (!effects.device_only) on_crowd_.add(touches);
    if (object != nullptr && memory_.is_in_crowd(flows_.regions().global(*object)))
      all[flows_.regions().global(*object)].add(touches);
  }
  llvm::SmallVector<const Region*> kept;
  bool writes_others = effects.lost_write.has_value();
  for (const auto& [region, touches] : all) {
    const VarDecl* variable = object_of(*region, unit);
    if (variable == nullptr) continue;
    if (touches.has(Touch::kept)) kept.push_back(region);
    if (touches.has(Touch::numbered) && region->depth == 0) {
      const Reason number =
          unit.map.reason_at(touches.where(Touch::numbered), Reason::address_as_number);
      if (!effects.address_as_number) effects.address_as_number = number;
      if (variable == object) effects.own_address_as_number = number;
    }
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
      writes_others |= mention.writes;
    }
  }
  rest_.kept_early.insert_range(kept);
  if (writes_others && !effects.host_only) rest_.kept_by_init_kernels.insert_range(kept);
}

ProgramFlow::AllTouches ProgramFlow::take_touches() {
  AllTouches all = memory_.take_touches();
  if (const auto* crowd = all.find(memory_.crowd()); crowd != all.end()) {
    const Touches touches = crowd->second;
    for (const Pointer& member : memory_.members_of_crowd()) all[member.to].add(touches);
  }
  return all;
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

/// An address that has become a number may go anywhere, and so to another file.
ProgramFlow::AllTouches ProgramFlow::take_host_touches() {
  AllTouches all = take_touches();
  for (const auto& [region, touches] : all) {
    if (touches.has(Touch::numbered) && !is_plain_object(*region, flows_.unit()))
      memory_.touch(memory_.closure(Pointer{region}), Touch::unseen,
                    touches.where(Touch::numbered));
  }
  for (const auto& [region, touches] : take_touches()) all[region].add(touches);
  return all;
}

/// The objects whose pointers a kernel may come by without naming them.
std::vector<const VarDecl*> ProgramFlow::list_exposed(const Rest& rest) const {
  const Unit& unit = flows_.unit();
  const CodeIndex& index = flows_.graph().index();
  std::vector<const VarDecl*> exposed = index.kernel_arguments;
  llvm::copy_if(objects_, std::back_inserter(exposed), [&](const VarDecl* object) {
    return unit.passes.is_relocatable && object->isExternallyVisible() && memory_of(*object, unit);
  });
  for (const AllTouches* all : {&rest.before_main, &rest.on_host}) {
    for (const auto& [region, touches] : *all) {
      if (touches.has(Touch::symbol) && region->variable != nullptr &&
          !index.filled_symbols.contains(region->use))
        exposed.push_back(region->variable);
    }
  }
  return exposed;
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

void ProgramFlow::run_function(const clang::FunctionDecl& function, bool is_on_device) {
  const Flow* flow = is_idle(&function) ? nullptr : flows_.of(function);
  if (flow == nullptr) return;
  run(*flow, &function);
  // A caller that is out of sight gets what it returns, or stores in its arguments.
  const Unit& unit = flows_.unit();
  const bool is_called_unseen =
      side_of(function, unit) == Side::kernel ||
      function.getOverloadedOperator() == clang::OO_Call ||
      (is_on_device && has_parallel_algorithms(unit.ast) && is_called_by_toolkit(function, unit)) ||
      (is_on_device && flows_.graph().index().called_by_toolkit.contains(&function)) ||
      is_called_by_other_files(function, unit);
  if (!is_called_unseen) return;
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
  Regions& regions = flows_.regions();
  // What a global leads to, short of the device objects, which are followed by name.
  using Links = llvm::DenseMap<const Region*, std::vector<const Region*>>;
  Links forward;
  Links backward;
  const auto whole = [&](const Region* region) {
    return region->variable != nullptr ? regions.global(*region->variable) : region;
  };
  llvm::SetVector<const Region*> shared;
  for (const auto& [identity, stores] : memory_.stores()) {
    for (const Store& store : stores) {
      const Region* holder = whole(store.at.to);
      const Region* value = store.value.to;
      const bool is_of_host = is_host_global(*value, unit);
      if (is_host_global(*holder, unit) || value == memory_.crowd()) shared.insert(holder);
      if (is_of_host && is_writable(*value->root().variable)) shared.insert(value);
      if (!is_of_host && value->kind != Region::Kind::heap) continue;
      forward[holder].push_back(value);
      backward[value].push_back(holder);
    }
  }
  for (Links* links : {&forward, &backward}) {
    for (size_t i = 0; i != shared.size(); ++i) shared.insert_range((*links)[shared[i]]);
  }
  llvm::DenseSet<const VarDecl*> sharing;
  for (const VarDecl* object : objects_) {
    const Region* region = regions.global(*object);
    if (shared.contains(region) || memory_.is_in_crowd(region)) sharing.insert(object);
  }
  return sharing;
}

std::vector<const VarDecl*> ProgramFlow::host_globals_behind(const VarDecl& holder) {
  std::vector<const VarDecl*> globals;
  for (const Pointer& pointer : memory_.full_closure(Pointer{flows_.regions().global(holder)})) {
    if (pointer.to->depth == 0 && is_host_global(*pointer.to, flows_.unit()))
      globals.push_back(pointer.to->root().variable);
  }
  return globals;
}

/// A library's headers may hold many thousands of inline functions. Those that the user's code
/// calls are part of its flow. The others cannot reach an object unless the library names one,
/// calls back from a template, or shares memory with one.
bool ProgramFlow::is_idle(const clang::FunctionDecl* function) const {
  if (library_matters_ || !is_of_library(*function, flows_.unit()) ||
      side_of(*function, flows_.unit()) == Side::kernel)
    return false;
  if (!function->isTemplateInstantiation())
    return function->isInlined() || !function->isExternallyVisible();
  if (function->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDefinition)
    return false;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  return (method == nullptr || !method->isVirtual()) && !addressed_.contains(function);
}

bool ProgramFlow::shares_memory_with_library() {
  const Unit& unit = flows_.unit();
  const auto is_library_global = [&](const Region& region) {
    return is_host_global(region, unit) && is_of_library(*region.root().variable, unit);
  };
  Pointers objects;
  for (const VarDecl* object : objects_) objects.push_back({flows_.regions().global(*object)});
  llvm::DenseSet<const Region*> owned;
  for (const Pointer& pointer : memory_.full_closure(objects)) {
    if (is_library_global(*pointer.to)) return true;
    if (pointer.to->kind == Region::Kind::heap) owned.insert(pointer.to);
  }
  Pointers globals;
  for (const auto& [identity, stores] : memory_.stores()) {
    if (!stores.empty() && is_library_global(*stores.front().at.to))
      globals.push_back({stores.front().at.to});
  }
  return llvm::any_of(memory_.full_closure(globals), [&](const Pointer& pointer) {
    return owned.contains(pointer.to) || object_of(*pointer.to, unit) != nullptr;
  });
}

bool ProgramFlow::wake_library() {
  if (library_matters_) return false;
  library_matters_ = shares_memory_with_library();
  return library_matters_;
}

ProgramFlow::Rest ProgramFlow::run_rest() {
  const CodeIndex& index = flows_.graph().index();
  Rest rest = std::move(rest_);
  library_matters_ = index.library_names_objects;
  addressed_.insert_range(index.indirect_targets);
  size_t version = 0;
  do {
    version = memory_.version();
    memory_.take_touches();
    run_host_globals();
    for (const Touch touch : {Touch::read, Touch::write, Touch::unseen}) {
      if (on_crowd_.has(touch))
        memory_.touch(Pointer{memory_.crowd()}, touch, on_crowd_.where(touch));
    }
    rest.before_main = take_host_touches();

    for (const clang::Decl* code : index.host_code) {
      if (const auto* function = dyn_cast<clang::FunctionDecl>(code)) run_function(*function);
    }
    follow_on_other_hosts(flows_, memory_);
    rest.on_host = take_host_touches();
    for (const clang::FunctionDecl* function : index.possible_host_code) run_function(*function);
    rest.perhaps_on_host = take_touches();

    memory_.run_on_device(true);
    for (const clang::FunctionDecl* function : index.device_entries)
      run_function(*function, /*is_on_device=*/true);
    follow_in_other_kernels(list_exposed(rest), flows_, memory_);
    memory_.run_on_device(false);
    rest.on_device = take_touches();
  } while (version != memory_.version() || wake_library());
  run_exit_code();
  rest.at_exit = take_touches();
  for (const auto& [region, touches] : rest.before_main) {
    if (touches.has(Touch::kept)) rest.kept_early.insert(region);
  }
  rest.sharing_memory = find_shared_memory();
  return rest;
}

}  // namespace cuctor

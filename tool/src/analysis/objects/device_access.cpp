#include "analysis/objects/device_access.h"

#include <llvm/ADT/StringMap.h>

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/rules/library_functions.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

Kernel describe_kernel(const FunctionDecl& function, CallGraph& graph) {
  const Unit& unit = graph.unit();
  Kernel kernel{unit.map.place_of(function.getLocation()), name_at_end(function),
                std::set<std::string>()};
  for (const Reached& each : graph.from(&function)) {
    for (const auto& [object, location] : each.effects->named_objects)
      kernel.objects->insert(key_of(*object, unit));
    const auto is_unseen = [&](const FunctionEffects::Call& call) {
      return call.is_virtual || (!call.callee->isDefined() &&
                                 library_role(*call.callee, unit) == LibraryRole::unknown);
    };
    if (!each.effects->indirect_calls.empty() ||
        (unit.passes.is_relocatable && llvm::any_of(each.effects->calls, is_unseen))) {
      kernel.objects.reset();
      break;
    }
  }
  if (const auto brace = unit.tokens.find(function.getBody()->getBeginLoc()))
    kernel.body = unit.tokens.after(*brace);
  return kernel;
}

/// Whether code in another module may get the address or the bytes of an object that has pointers.
bool exposes_pointers(const ObjectIndex& index, const View& view, const Unit& unit) {
  std::set<std::string> read_as_symbols;
  for (const ObjectIndex::Reference& reference : index.references) {
    const FunctionDecl* callee = reference.symbol_call;
    if (callee != nullptr && is_cuda_call(*callee, unit) && !callee->getName().contains("ToSymbol"))
      read_as_symbols.insert(variable_of(*reference.variable, unit));
  }
  return llvm::any_of(view.objects, [&](const Object& object) {
    const bool is_exposed = read_as_symbols.count(object.variable) != 0 ||
                            object.host.is_indirect_symbol ||
                            (unit.passes.is_relocatable && object.is_exported()) ||
                            (object.memory == Memory::managed && object.host.is_handed_out);
    return is_exposed && !object.in_toolchain && find_address(object.whole());
  });
}

std::set<std::string> members_read_by(llvm::ArrayRef<Reached> code, const Unit& unit) {
  std::set<std::string> members;
  for (const Reached& each : code) {
    for (const clang::FieldDecl* field : each.effects->read_members)
      members.insert(member_id(*field, unit));
    if (each.effects->uses_vtable ||
        llvm::any_of(each.effects->calls, [](const auto& call) { return call.is_virtual; }))
      members.insert(vtable_member_id);
  }
  return members;
}

/// Adds the members that code can reach from a `type`, or only those behind its pointers. False if
/// a vtable may lead to further classes.
bool add_reachable(const Layout& type, bool is_reached, std::set<std::string>& members,
                   std::set<std::pair<const Layout*, bool>>& seen) {
  if (!seen.emplace(&type, is_reached).second) return true;
  if (is_reached && type.is_dynamic) return false;
  if (type.element != nullptr)
    return add_reachable(*type.element, is_reached || type.holds_address(), members, seen);
  return llvm::all_of(type.members, [&](const Layout::Member& member) {
    if (is_reached) members.insert(member.id);
    return add_reachable(*member.type, is_reached, members, seen);
  });
}

/// The uses of unmarked globals in functions that other files' kernels may call in place of their
/// own.
llvm::DenseSet<const clang::Expr*> find_merged_uses(const ObjectIndex& index, const Unit& unit) {
  llvm::DenseSet<const clang::Expr*> uses;
  for (const ObjectIndex::Reference& each : index.references) {
    if (unit.passes.is_relocatable && is_unmarked_object(*each.variable, unit) &&
        each.function != nullptr && may_be_merged(*each.function, unit))
      uses.insert(each.expression);
  }
  return uses;
}

/// What other modules may read through the addresses that device code lets out. Absent for all.
std::optional<std::set<std::string>> members_let_out(const ProgramFlow::AllTouches& all,
                                                     const ObjectIndex& index,
                                                     const llvm::StringMap<Object*>& objects,
                                                     const Unit& unit) {
  const llvm::DenseSet<const clang::Expr*> merged = find_merged_uses(index, unit);
  std::set<std::string> members;
  std::set<std::pair<const Layout*, bool>> seen;
  for (const auto& [region, touches] : all) {
    const clang::VarDecl* variable = object_of(*region, unit);
    const bool is_let_out = touches.has(Touch::unseen) || touches.has(Touch::kept) ||
                            (touches.has(Touch::returned) && merged.contains(region->root().use));
    if (variable == nullptr || !is_let_out) continue;
    const Object* object = objects.lookup(key_of(*variable, unit));
    if (object != nullptr && !add_reachable(*object->layout, region->depth == 0, members, seen))
      return std::nullopt;
  }
  return members;
}

void note_touches(const ProgramFlow::AllTouches& all, const llvm::StringMap<Object*>& objects,
                  const Unit& unit) {
  const bool frees =
      llvm::any_of(all, [](const auto& entry) { return entry.second.has(Touch::freed); });
  for (const auto& [region, touches] : all) {
    const clang::VarDecl* variable = object_of(*region, unit);
    Object* object = variable != nullptr ? objects.lookup(key_of(*variable, unit)) : nullptr;
    if (object == nullptr) continue;
    const bool is_lost = touches.has(Touch::unseen);
    DeviceAccess& device = object->device;
    device.is_used = true;
    device.is_kept |= is_lost || touches.has(Touch::kept);
    (region->depth == 0 ? device.writes : device.writes_owned) |=
        is_lost || touches.has(Touch::write);
    device.is_seen_to_write |= region->depth == 0 && touches.has(Touch::write) && !is_lost;
    device.frees |= region->depth != 0 && (touches.has(Touch::freed) || (is_lost && frees));
  }
}

/// Whether the class offers kernels a way to free what it owns, short of destroying it.
bool lets_device_free(const clang::CXXRecordDecl* record, PointerFlow& flows,
                      llvm::DenseSet<const clang::Decl*>& seen) {
  if (record == nullptr || !record->hasDefinition() || !seen.insert(record).second) return false;
  const auto frees = [&](const clang::CXXMethodDecl* method) {
    const bool is_offered = !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method) &&
                            side_of(*method, flows.unit()) != Side::host;
    const Flow* flow = is_offered ? flows.of(*method) : nullptr;
    return flow != nullptr && llvm::any_of(flow->touches, [](const auto& entry) {
             return entry.second.has(Touch::freed);
           });
  };
  const auto holds_one = [&](const auto& part) {
    return lets_device_free(part.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), flows,
                            seen);
  };
  return llvm::any_of(record->methods(), frees) || llvm::any_of(record->bases(), holds_one) ||
         llvm::any_of(llvm::make_pointee_range(record->fields()), holds_one);
}

/// Under -rdc, the kernels of other files may call any method of an object that they can name.
void note_other_files(const ObjectIndex& index, const llvm::StringMap<Object*>& objects,
                      PointerFlow& flows) {
  for (const ObjectIndex::Variable& entry : index.variables) {
    const clang::VarDecl& variable = *entry.decl;
    Object* object =
        variable.isTemplated() ? nullptr : objects.lookup(key_of(variable, flows.unit()));
    if (object == nullptr || object->has_internal_linkage || object->construction.host_only)
      continue;
    llvm::DenseSet<const clang::Decl*> seen;
    object->device.frees |= lets_device_free(
        variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), flows, seen);
  }
}

bool shows_address(const Layout& type, const std::set<std::string>& read, bool is_read) {
  if (!find_address({&type})) return false;
  if (type.holds_address()) return is_read || type.kind != Layout::Kind::function;
  if (type.element != nullptr) return shows_address(*type.element, read, is_read);
  return llvm::any_of(type.members, [&](const Layout::Member& member) {
    const bool is_overlaid = type.kind == Layout::Kind::union_of;
    return shows_address(*member.type, read,
                         is_read && (is_overlaid || read.count(member.id) != 0));
  });
}

/// A plain object may point to `__device__` functions, and have numbers that the host sets.
void note_ignored_addresses(CallGraph& graph, View& view) {
  const Unit& unit = graph.unit();
  std::optional<std::set<std::string>> read;
  for (Object& object : view.objects) {
    if (object.rejection || !object.construction.device_only || !object.host.first ||
        object.host.is_handed_out || (unit.passes.is_relocatable && !object.has_internal_linkage))
      continue;
    if (!read) read = members_read_by(graph.from(graph.index().host_code), unit);
    object.host.ignores_addresses = !shows_address(*object.layout, *read, /*is_read=*/true);
  }
}

}  // namespace

void find_device_access(const ObjectIndex& index, const ProgramFlow::Rest& rest, PointerFlow& flows,
                        View& view) {
  CallGraph& graph = flows.graph();
  const Unit& unit = graph.unit();
  std::vector<const clang::Decl*> entries(index.code.device_entries.begin(),
                                          index.code.device_entries.end());
  std::vector<Reached> code = graph.from(entries);
  const auto has_error = [&](const Reached& each) {
    return each.function != nullptr &&
           unit.errors.has_error_within(each.function->getSourceRange());
  };
  if (llvm::any_of(code, has_error)) return;

  view.code.is_known = true;
  llvm::StringMap<Object*> objects;
  for (Object& object : view.objects) {
    objects[object.key] = &object;
    object.device = {false, false, false, false};
  }
  note_touches(rest.on_device, objects, unit);
  note_ignored_addresses(graph, view);
  if (unit.passes.is_relocatable) note_other_files(index, objects, flows);
  for (const FunctionDecl* function : index.code.device_entries) {
    if (side_of(*function, unit) == Side::kernel)
      view.code.kernels.push_back(describe_kernel(*function, graph));
  }

  if (exposes_pointers(index, view, unit)) return;
  view.code.members = members_let_out(rest.on_device, index, objects, unit);
  if (!view.code.members) return;
  view.code.members->merge(members_read_by(code, unit));
  // The device may run any initializer and destructor that it can.
  for (const ObjectIndex::Variable& entry : index.variables) {
    const clang::VarDecl& variable = *entry.decl;
    if (variable.isTemplated() || !variable.hasInit()) continue;
    for (const FunctionEffects& root :
         {effects_of(*variable.getInit(), unit), effects_of_destroying(variable.getType(), unit)}) {
      code = graph.from(root);
      llvm::erase_if(code, [&](const Reached& each) {
        return each.route == Route::through_host ||
               (each.function && side_of(*each.function, unit) == Side::host);
      });
      view.code.members->merge(members_read_by(code, unit));
    }
  }
}

}  // namespace cuctor

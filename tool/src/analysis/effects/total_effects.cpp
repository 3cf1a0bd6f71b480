#include "analysis/effects/total_effects.h"

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::FunctionDecl;

void keep_first(std::optional<Reason>& fact, const std::optional<Reason>& candidate) {
  if (!fact) fact = candidate;
}

/// Blames the call, or the callee itself where no function of the user's makes the call.
Reason blame(const FunctionEffects::Call& call, const FunctionDecl* caller, Reason::Kind calls,
             Reason::Kind is, const Unit& unit) {
  const std::string callee = display_name(*call.callee);
  if (caller != nullptr && !caller->isImplicit()) {
    return {calls, unit.map.place_of(call.location), callee, display_name(*caller)};
  }
  const bool is_visible = !unit.map.in_toolchain(*call.callee) || call.location.isInvalid();
  return unit.map.reason_at(is_visible ? call.callee->getLocation() : call.location, is, callee);
}

void add_sides(const Reached& code, const Unit& unit, Effects& total) {
  const auto& [own, function, route, entry] = code;
  const bool is_direct = route == Route::direct;
  if (is_direct && (function == nullptr || !unit.map.in_toolchain(*function))) {
    keep_first(total.host_only, own->host_only);
  }
  if (!is_direct && !is_users_code(function, unit)) return;
  keep_first(total.device_only, own->device_only);
  if (function == nullptr || !unit.map.in_toolchain(*function)) {
    keep_first(total.allocation, own->allocation);
    keep_first(total.unsized_memory, own->unsized_memory);
  }
  for (const FunctionEffects::Call& call : own->calls) {
    const Side side = side_of(*call.callee, unit);
    if (side == Side::device && !total.device_only) {
      total.device_only =
          blame(call, function, Reason::calls_device_only, Reason::is_device_only, unit);
    } else if (side == Side::host && is_direct && !total.host_only) {
      total.host_only = blame(call, function, Reason::calls_host_only, Reason::is_host_only, unit);
    } else if (side == Side::kernel && is_direct && !total.host_only) {
      total.host_only =
          unit.map.reason_at(call.location, Reason::launches_kernel, display_name(*call.callee));
    }
  }
}

void add_created_values(const Reached& code, const Unit& unit, Effects& total) {
  for (const clang::Type* type : code.effects->upcasts)
    total.upcasts.insert(layout_name({type, 0}, unit.ast));
  for (const clang::CXXRecordDecl* record : code.effects->dynamic_classes) {
    total.dynamic_classes.push_back(
        unit.map.reason_at(record->getLocation(), Reason::vtable_out_of_reach,
                           layout_name(unit.ast.getCanonicalTagType(record), unit.ast)));
  }
  for (const FunctionDecl* function : code.effects->addressed_functions) {
    if (!total.unnamed_function && has_device_version(*function, unit) && !name_at_end(*function))
      total.unnamed_function =
          unit.map.reason_at(function->getLocation(), Reason::function_out_of_reach);
  }
}

/// A constructor that is emptied for the device stands for the host's.
bool decides_value(const Reached& code, const Unit& unit) {
  const auto* constructor = dyn_cast_or_null<clang::CXXConstructorDecl>(code.function);
  const bool is_empty =
      constructor != nullptr && constructor->hasTrivialBody() &&
      llvm::none_of(constructor->inits(), std::mem_fn(&clang::CXXCtorInitializer::isWritten));
  return code.route == Route::direct && is_users_code(code.function, unit) && !is_empty;
}

}  // namespace

Effects total_effects(llvm::ArrayRef<Reached> code, const Unit& unit) {
  Effects total;
  llvm::DenseSet<const clang::VarDecl*> named;
  for (const Reached& each : code) {
    const auto& [own, function, route, entry] = each;
    if (route == Route::in_toolchain) continue;
    for (const auto& [object, location] : own->named_objects) {
      if (named.insert(object->getCanonicalDecl()).second)
        total.mentions.push_back({key_of(*object, unit), unit.map.place_of(location)});
    }
    add_created_values(each, unit, total);
    if (route != Route::possible) add_sides(each, unit, total);
    if (decides_value(each, unit))
      total.fingerprints.insert(
          llvm::hash_combine(own->fingerprint, function ? function->getNameAsString() : ""));
  }
  return total;
}

}  // namespace cuctor

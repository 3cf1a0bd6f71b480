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

/// Library code differs between the sides by design, and is trusted to give the same results.
bool is_users(const FunctionDecl* function, const Unit& unit) {
  if (function == nullptr) return true;
  const Source::Origin origin = unit.map.origin_of(function->getLocation());
  return origin == Source::Origin::user ||
         (origin == Source::Origin::library && !function->isTemplateInstantiation());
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

void add_sides(const Reached& code, const Unit& unit, bool holds_pointers, Effects& total) {
  const auto& [own, function, route, entry] = code;
  const bool is_direct = route == Route::direct;
  if (is_direct && (function == nullptr || !unit.map.in_toolchain(*function))) {
    keep_first(total.host_only, own->host_only);
    keep_first(total.prefers_device, own->function_static);
    if (holds_pointers) keep_first(total.prefers_device, own->allocation);
  }
  if (!is_direct && !is_users(function, unit)) return;
  keep_first(total.device_only, own->device_only);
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

void add_addresses(llvm::ArrayRef<Reached> code, const Unit& unit, Effects& total) {
  const auto first = [&](clang::SourceLocation AddressFacts::* fact, Reason::Kind kind,
                         bool in_libraries = false) -> std::optional<Reason> {
    for (const auto& [own, function, route, entry] : code) {
      const bool counts =
          is_users(function, unit) || (in_libraries && !unit.map.in_toolchain(*function));
      if (route <= Route::through_host && counts && (own->addresses.*fact).isValid())
        return unit.map.reason_at(own->addresses.*fact, kind);
    }
    return std::nullopt;
  };
  total.hidden_pointer = first(&AddressFacts::pointer_in_bytes, Reason::pointer_in_bytes, true);
  total.address_as_number = first(&AddressFacts::made_a_number, Reason::address_as_number);
  total.address_escapes = first(&AddressFacts::stored_elsewhere, Reason::address_escapes);
  if (!first(&AddressFacts::passed_on, Reason::address_escapes)) return;
  keep_first(total.address_as_number,
             first(&AddressFacts::parameter_made_a_number, Reason::address_as_number));
  keep_first(total.address_escapes,
             first(&AddressFacts::parameter_stored_elsewhere, Reason::address_escapes));
}

}  // namespace

Effects total_effects(llvm::ArrayRef<Reached> code, const Unit& unit, bool holds_pointers) {
  Effects total;
  const auto add_names = [&](const auto& types, std::set<std::string>& names) {
    for (const clang::Type* type : types) names.insert(alias_class({type, 0}, unit.ast));
  };
  for (const Reached& each : code) {
    const auto& [own, function, route, entry] = each;
    if (route == Route::in_toolchain) continue;
    llvm::append_range(total.mentions, own->mentions);
    total.reads_host_state |= own->reads_host_state;
    total.text_extent = std::max(total.text_extent, own->text_extent);
    add_names(own->upcasts, total.upcasts);
    if (route == Route::possible) continue;
    add_sides(each, unit, holds_pointers, total);
    // Below a host-only function, code for both sides can only mean its host version.
    if (is_users(function, unit) &&
        (route == Route::direct || side_of(*function, unit) == Side::host))
      total.fingerprint += own->fingerprint;
  }
  add_addresses(code, unit, total);
  for (const Reached& each : code) {
    if (total.mentions.empty() || each.route == Route::in_toolchain) continue;
    add_names(each.effects->loads, total.loads);
    add_names(each.effects->stores, total.stores);
  }
  return total;
}

}  // namespace cuctor

#include "analysis/effects/total_effects.h"

#include <llvm/ADT/SetVector.h>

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
    if (call.is_constant && function != nullptr && unit.map.in_toolchain(*function)) continue;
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

/// Whether it is a call operator that gives a `size_t`.
bool is_hasher(const FunctionDecl* function) {
  return function != nullptr && function->getOverloadedOperator() == clang::OO_Call &&
         function->getASTContext().hasSameType(function->getReturnType(),
                                               function->getASTContext().getSizeType());
}

/// `std::hash` makes a number of an address. A container, and the hasher that it is given, keep
/// that number to themselves.
void add_hashed_addresses(const Reached& code, const Unit& unit, Effects& total) {
  if (!is_users_code(code.function, unit) || is_hasher(code.function)) return;
  for (const auto& [callee, location, is_virtual, is_constant] : code.effects->calls) {
    if (is_hasher(callee) && unit.map.in_toolchain(*callee) && callee->getNumParams() == 1 &&
        callee->getParamDecl(0)->getType()->isPointerType()) {
      const Reason reason = unit.map.reason_at(location, Reason::address_as_number);
      keep_first(total.address_as_number, reason);
      keep_first(total.own_address_as_number, reason);
    }
  }
}

bool is_empty_constructor(const FunctionDecl* function) {
  const auto* constructor = dyn_cast_or_null<clang::CXXConstructorDecl>(function);
  return constructor != nullptr && constructor->hasTrivialBody() &&
         llvm::none_of(constructor->inits(), std::mem_fn(&clang::CXXCtorInitializer::isWritten));
}

bool overrides(const FunctionDecl& function, const FunctionDecl& other) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr && llvm::any_of(method->overridden_methods(), [&](const auto* above) {
           return declaresSameEntity(above, &other) || overrides(*above, other);
         });
}

/// What runs on whichever side runs the root, if a virtual call leads there.
llvm::SetVector<const Reached*> with_overriders(llvm::ArrayRef<Reached> code, const Unit& unit) {
  llvm::SetVector<const Reached*> found;
  llvm::DenseMap<const FunctionDecl*, const Reached*> possible;
  for (const Reached& each : code) {
    if (each.route == Route::direct) {
      found.insert(&each);
    } else if (each.function != nullptr && has_device_version(*each.function, unit)) {
      possible[each.function->getCanonicalDecl()] = &each;
    }
  }
  for (size_t i = 0; i != found.size(); ++i) {
    for (const auto& [callee, location, is_virtual, is_constant] : found[i]->effects->calls) {
      if (const Reached* next = possible.lookup(callee->getCanonicalDecl())) found.insert(next);
      if (!is_virtual) continue;
      for (const auto& [function, next] : possible) {
        if (overrides(*function, *callee)) found.insert(next);
      }
    }
  }
  return found;
}

void add_fingerprint(const Reached& code, const Unit& unit, Effects& total) {
  const auto& [own, function, route, entry] = code;
  if (function != nullptr && unit.map.in_toolchain(*function)) return;
  const bool is_users = is_users_code(function, unit);
  const bool is_empty = is_empty_constructor(function);
  if (is_users && route == Route::direct) {
    if (isa_and_nonnull<clang::CXXConstructorDecl>(function) &&
        function->getMinRequiredArguments() == 0)
      total.constructors[display_name(*function)] = is_empty;
    // A constructor that is emptied for the device stands for the host's.
    if (!is_empty)
      total.fingerprints.insert(
          llvm::hash_combine(own->fingerprint, function ? function->getNameAsString() : ""));
  } else if (!is_empty) {
    // A library's other way to compute a result is trusted. The same code with other constants is
    // not.
    const uint64_t identity =
        llvm::hash_combine(display_name(*function), layout_name(function->getType(), unit.ast),
                           is_users ? 0 : own->shape);
    total.versions[identity].insert(own->fingerprint);
  }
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
    if (route == Route::possible) continue;
    add_sides(each, unit, total);
    add_hashed_addresses(each, unit, total);
  }
  for (const Reached* each : with_overriders(code, unit)) add_fingerprint(*each, unit, total);
  return total;
}

}  // namespace cuctor

#include "plan/without_runtime.h"

#include "plan/checks.h"

namespace cuctor {
namespace {

using Kind = Layout::Kind;

std::optional<Reason> against_device_only(const Decision& decision) {
  switch (decision.strategy) {
    case Strategy::none:
    case Strategy::storage:
    case Strategy::bake:
      return std::nullopt;
    case Strategy::first_pass:
    case Strategy::per_block:
      return {{Reason::built_by_function, decision.object->place}};
    default:
      return decision.not_baked.value_or(decision.reason);
  }
}

/// The upload function moves only pointers to the file's own objects.
std::optional<Reason> against_plain_upload(const Decision& decision) {
  if (!decision.is_registered()) return std::nullopt;
  const Object& object = *decision.object;
  const HostAccess& host = object.host;
  const Effects& construction = object.construction;
  if (decision.strategy == Strategy::device)
    return decision.reason.leads_to(Reason::needs_init_kernel);
  if (object.memory == Memory::managed) return {{Reason::is_managed, object.place}};
  if (host.is_moved_by_hand) return {{Reason::moved_by_runtime, object.place}};

  const bool allocates = construction.allocation || construction.unsized_memory;
  const auto leads_out = [&](const Part& part) {
    return part.type->holds_address() && (part.type->kind != Kind::pointer || allocates);
  };
  if (const auto part = find_followed(decision.whole(), leads_out))
    return part->as(Reason::needs_relocation);
  if (!object.keeps_host_pointers && (construction.pointer_in_bytes || host.may_hide_address))
    return {{Reason::may_hide_address, object.place}};
  const bool is_used = host.first || host.is_handed_out;
  // What kernels write through its pointers is CUDA's memory, or another object.
  const bool is_written =
      decision.sharing.is_written_by_kernels && object.memory != Memory::constant;
  if (is_used && !object.manual && (is_written || host.is_symbol))
    return {{Reason::needs_fetching, host.first.value_or(object.place)}};
  if (host.is_symbol && has_followed_pointer(decision.whole()))
    return {{Reason::needs_symbol_calls, object.place}};
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> check_without_runtime(const Decision& decision,
                                                const PlanOptions& options) {
  if (options.is_device_only) {
    if (const auto cause = against_device_only(decision))
      return refusal(Reason::needs_baking, *decision.object, *cause);
  } else if (!options.upload_function.empty()) {
    if (const auto cause = against_plain_upload(decision))
      return refusal(Reason::needs_runtime, *decision.object, *cause);
  }
  return std::nullopt;
}

}  // namespace cuctor

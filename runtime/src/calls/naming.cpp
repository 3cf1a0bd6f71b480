#include "calls/naming.h"

#include <algorithm>
#include <utility>

#include "calls/launches.h"
#include "device/fetch.h"

namespace cuctor::detail {
namespace {

/// Whether the error only says that the program is over, or that its own kernel has faulted. It
/// must still be able to name an object then, and hears of the error from its own calls.
bool is_end_of_cuda(cudaError_t error) {
  return error == cudaErrorCudartUnloading || is_kernel_fault(error);
}

bool has_diverged(const Record& record) {
  return std::any_of(record.replicas.begin(), record.replicas.end(),
                     [](const Replica* replica) { return replica->has_diverged; });
}

Replica* choose_replica(Record& record, Contexts& contexts) {
  if (record.replicas.size() > 1) {
    const Driver& driver = *Driver::get();
    CUcontext current = nullptr;
    ContextId id = 0;
    if (driver.get_current_context(&current) == CUDA_SUCCESS && current != nullptr &&
        driver.get_context_id(current, &id) == CUDA_SUCCESS) {
      const Context* context = contexts.find(id);
      if (Replica* replica = context != nullptr ? context->find(record) : nullptr) return replica;
    }
  }
  const auto last = std::max_element(
      record.replicas.begin(), record.replicas.end(),
      [](const Replica* a, const Replica* b) { return a->written_at < b->written_at; });
  return last != record.replicas.end() ? *last : nullptr;
}

void show_written(Registry& registry, Record& record) {
  if (!record.value.has_fetched()) return;
  registry.refresh_only(record);
  record.value.show_written();
  record.shown = nullptr;
}

/// Whether an init kernel that may write the object has yet to run.
bool awaits_constructor(Record& record, Contexts& contexts) {
  const Record* last = record.last_reader;
  if (!record.object.is_written_by_constructors || last == nullptr ||
      last->stage == Record::Stage::withdrawn)
    return false;
  const Replica* replica = choose_replica(record, contexts);
  const Replica* built = replica != nullptr ? replica->context.find(*last) : nullptr;
  return built == nullptr || built->state != Replica::State::ready;
}

void ask_for_context(const Record& record, Naming& naming) {
  if (!naming.has_tried_context) {
    naming.needs_context = true;
    return;
  }
  const Task task{record.object.place, "read"};
  task.check(naming.context_error, "creating a context");
  throw task.failure(cudaErrorIllegalState,
                     "host code names it, but only the device has its value, and CUDA has not "
                     "loaded its file's device code",
                     "use it from main on, on a GPU that the file was compiled for");
}

void bring_to_host(Registry& registry, Contexts& contexts, Record& record, Naming& naming) {
  if (awaits_constructor(record, contexts)) return ask_for_context(record, naming);
  Replica* replica = has_diverged(record) ? choose_replica(record, contexts) : nullptr;
  if (replica != nullptr && record.replicas.size() > 1) naming.can_repeat = false;
  if (replica != nullptr && replica->has_diverged && replica->state == Replica::State::ready) {
    if (!replica->is_ahead && record.shown == replica) return;
    if (record.is_past_exit) {
      throw Task{record.object.place, "read"}.failure(
          cudaErrorIllegalState, "host code names it after CUDA has shut down",
          "call cuctor::download on it before main returns");
    }
    if (!replica->context.is_alive().value_or(true)) {
      contexts.drop_dead();
      return bring_to_host(registry, contexts, record, naming);
    }
    return fetch(*replica);
  }
  if (record.object.on_device) return ask_for_context(record, naming);
  show_written(registry, record);
}

/// Host code is going to use them without their names.
void open_targets(Registry& registry, Contexts& contexts, const Record& holder, Naming& naming) {
  for (Record* target : Records(holder.targets)) {
    if (target->is_aliased || target->object.is_manual || target->awaits_construction) continue;
    bring_to_host(registry, contexts, *target, naming);
    if (naming.needs_context) return;
    target->is_aliased = target->was_opened = true;
    ProcessState::get().advance_epoch();
    open_targets(registry, contexts, *target, naming);
  }
}

/// Whether other symbols of an inline object may miss what the host writes, or have writes of their
/// own.
bool may_have_other_values(const Registry& registry, const Record& record, const Naming& naming) {
  const bool is_instance = record.object.first_instance != nullptr;
  if (is_instance && record.is_written_by_name()) return true;
  return (naming.is_write || (is_instance && record.object.memory == Memory::device)) &&
         registry.count_namesakes(record) != 0;
}

}  // namespace

void before_naming(Registry& registry, Contexts& contexts, Naming& naming) {
  registry.for_each_at(naming.object, [&](Record& record) {
    if (record.stage == Record::Stage::constructing || record.object.is_manual) return;
    if (may_have_other_values(registry, record, naming)) require_one_symbol(registry, record);
    try {
      if (!record.is_managed() && !record.awaits_construction)
        bring_to_host(registry, contexts, record, naming);
      if (registry.is_followed(record)) open_targets(registry, contexts, record, naming);
    } catch (const Failure& failure) {
      if (!is_end_of_cuda(failure.error)) throw;
    }
    if (!naming.is_write || naming.needs_context) return;
    record.was_opened = true;
    if (!std::exchange(record.is_dirty, true)) ProcessState::get().advance_epoch();
  });
}

void fetch_last_values(Registry& registry, Contexts& contexts) {
  for (Record& record : registry.records()) {
    const Description& object = record.object;
    record.is_past_exit = !object.is_used_at_exit;
    if (record.is_past_exit || !record.is_due() || object.is_manual || record.awaits_construction ||
        !has_diverged(record))
      continue;
    try {
      Naming naming{record.host.begin, false};
      bring_to_host(registry, contexts, record, naming);
    } catch (const Failure&) {
      // Most likely nothing will name the object again, so this must not fail the program.
      continue;
    }
  }
}

void forget_lost_values(Registry& registry) {
  for (Record& record : registry.records()) {
    if (record.is_due() && record.shown == nullptr && !record.object.on_device &&
        !record.object.is_manual && record.needs_comparing()) {
      show_written(registry, record);
    }
  }
}

}  // namespace cuctor::detail

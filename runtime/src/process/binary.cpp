#include "process/binary.h"

#include <algorithm>
#include <cstdio>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "platform/array_extents.h"
#include "platform/failure.h"
#include "process/context.h"
#include "process/registry.h"
#include "process/relocations.h"

namespace cuctor::detail {
namespace {

struct State {
  Registry registry;
  std::list<Context> contexts;
};

/// Not a static object: nvcc's registrations come before static constructors, and uses of CUDA may
/// come after static destructors.
State* state_pointer = nullptr;

State& state() {
  if (state_pointer == nullptr) state_pointer = new State;
  return *state_pointer;
}

bool is_unloading = false;

/// In dlclose, this runs before the binary's static destructors, from which the unwinder could not
/// find its way up the stack.
__attribute__((destructor)) void note_unloading() {
  is_unloading = cuctor_process_state.load() != nullptr && is_inside_dlclose();
}

/// The priority puts this after them.
__attribute__((destructor(101))) void free_if_unloading() {
  if (!is_unloading) return;
  delete std::exchange(state_pointer, nullptr);
  stop_recording_arrays();
  ProcessState::release();
}

template <std::size_t Size>
void assign(std::array<char, Size>& to, const char* text) {
  std::snprintf(to.data(), Size, "%s", text);
}

cudaError_t fill(Report& report, const v1::Place& place, cudaError_t error, const char* message) {
  assign(report.object, place.name);
  assign(report.file, place.file);
  report.line = place.line;
  assign(report.message, message);
  return report.error = error;
}

/// Runs `action`, and turns what it throws into a report.
template <class Action>
cudaError_t attempt(Report* report, Action action) noexcept {
  try {
    action();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return fill(*report, failure.place, failure.error, failure.message.c_str());
  } catch (const std::exception&) {
    return fill(*report, state_pointer->registry.records().front().object.place,
                cudaErrorMemoryAllocation, "cuctor: error: the host is out of memory");
  }
}

template <class Predicate>
const Record* find_record(Predicate predicate) {
  const std::deque<Record>& records = state().registry.records();
  const auto record = std::find_if(records.begin(), records.end(), predicate);
  return record != records.end() ? &*record : nullptr;
}

const Record* first_due_record() {
  return find_record([](const Record& record) { return state().registry.is_due(record); });
}

Context* find_context(const Context::Identity& identity) {
  for (Context& context : state().contexts) {
    if (context.identity().id == identity.id) return &context;
  }
  return nullptr;
}

cudaError_t prepare(const Member* caller, Report* report) {
  return attempt(report, [&] {
    auto& [registry, contexts] = state();
    registry.seal_for_use(caller == &this_member());
    const Record* first = first_due_record();
    if (first == nullptr) return;
    const Context::Identity identity = Context::identify(*first, "initialize");
    Context* context = find_context(identity);
    if (context == nullptr) {
      contexts.remove_if([](const Context& other) { return !other.is_alive().value_or(true); });
      context = &contexts.emplace_back(registry, identity);
    }
    const CurrentContext current(identity.handle);
    check(current.error(), first->object.place, "initialize", "cuCtxPushCurrent");
    context->prepare();
  });
}

cudaError_t finalize(Report* report) {
  return attempt(report, [&] {
    const Record* first = first_due_record();
    if (first == nullptr || state().contexts.empty()) return;
    Context* context = find_context(Context::identify(*first, "finalize"));
    if (context == nullptr) return;
    const CurrentContext current(context->identity().handle);
    check(current.error(), first->object.place, "finalize", "cuCtxPushCurrent");
    context->finalize();
  });
}

cudaError_t do_without_context(cudaError_t error, const char* call, Report* report) {
  return attempt(report, [&] {
    const Record* first = find_record([](const Record& record) {
      return !record.is_withdrawn && record.object.memory != v1::Memory::managed;
    });
    if (first != nullptr) check(error, first->object.place, "initialize", call);
  });
}

cudaError_t translate_twin(Address host, Address* device) {
  const Symbols& symbols = state().registry.symbols;
  std::optional<Range> twin = symbols.holding(host);
  if (!twin) {
    twin = symbols.ending_at(host);
    if (!twin || !symbols.has_guard(twin->begin)) return cudaSuccess;
  }
  return translate(*twin, host, *device);
}

Member member{prepare, finalize, do_without_context, translate_twin, nullptr, nullptr};

/// Nobody is left to hear of a failure here, or to try again, so it is only printed.
void finalize_everywhere() {
  for (Context& context : state().contexts) {
    if (!context.needs_finalizing() || !context.is_alive().value_or(false)) continue;
    const CurrentContext current(context.identity().handle);
    if (current.error() != cudaSuccess) continue;
    const RelaxedCapture relaxed;
    if (relaxed.error() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) continue;
    Report report;
    if (attempt(&report, [&] { context.finalize(); }) != cudaSuccess) {
      std::fprintf(stderr, "%s\n", report.message.data());
    }
  }
}

}  // namespace

const Member& this_member() { return member; }

void add_symbol(const void* twin, std::size_t size) {
  const std::lock_guard lock(ProcessState::get());
  state().registry.symbols.add({address_of(twin), size});
  if (state().registry.has(twin)) ProcessState::get().advance_epoch();
}

void add_managed_symbol(void* const* address, std::size_t size) {
  const std::lock_guard lock(ProcessState::get());
  state().registry.symbols.add_managed(address, size);
}

bool has_object(const void* storage) {
  const std::lock_guard lock(ProcessState::get());
  return state().registry.has(storage);
}

Record* add_object(const v1::Description& object) {
  ProcessState& process = ProcessState::get();
  const std::lock_guard lock(process);
  const bool is_first = state().registry.is_empty();
  Record& record = state().registry.add(object);
  if (is_first) process.join(member);
  process.advance_epoch();
  return &record;
}

v1::Description withdraw_object(Record* record) {
  ProcessState& process = ProcessState::get();
  const std::lock_guard lock(process);
  auto& [registry, contexts] = state();
  if (is_unloading && !contexts.empty()) {
    finalize_everywhere();
    contexts.clear();
    process.advance_epoch();
  }
  const v1::Description object = record->object;
  registry.withdraw(*record);
  if (registry.is_empty()) {
    process.leave(member);
    process.advance_epoch();
    contexts.clear();
    registry.clear();
  }
  return object;
}

void end_construction() {
  Report report;
  {
    ProcessState& process = ProcessState::get();
    const std::lock_guard lock(process);
    Registry& registry = state().registry;
    const bool was_constructing = registry.is_constructing();
    const cudaError_t error = attempt(&report, [&] { registry.end_construction(); });
    if (!registry.is_constructing()) stop_recording_arrays();
    if (was_constructing) process.advance_epoch();
    if (error == cudaSuccess) return;
  }
  stop(report.message.data());
}

}  // namespace cuctor::detail

#include "calls/binary.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "calls/launches.h"
#include "calls/naming.h"
#include "calls/symbol_calls.h"
#include "platform/loader.h"
#include "process/cuda_memory.h"

namespace cuctor::detail {
namespace {

struct BinaryState {
  Registry registry;
  Contexts contexts{registry};
  std::unordered_map<const void*, const void*> stubs;
  bool has_joined = false;
  /// The process that has registered `fetch_at_exit`, if any.
  pid_t fetching_process = 0;
};

/// Not a static object: nvcc's registrations come before static constructors, and uses of CUDA may
/// come after static destructors.
BinaryState* state_pointer = nullptr;

BinaryState& state() {
  if (state_pointer == nullptr) state_pointer = new BinaryState;
  return *state_pointer;
}

template <std::size_t Size>
void assign(std::array<char, Size>& to, const char* text) {
  std::snprintf(to.data(), Size, "%s", text);
}

cudaError_t fill(Report& report, const Place& place, cudaError_t error, const char* message) {
  assign(report.object, place.name);
  assign(report.file, place.file);
  report.line = place.line;
  assign(report.message, message);
  return report.error = error;
}

/// Runs `action`, and turns what it throws into a report.
template <class Action>
cudaError_t attempt(Report* report, Action action) noexcept {
  const OwnAllocations own;
  try {
    action(state().registry, state().contexts);
    return cudaSuccess;
  } catch (const Failure& failure) {
    return fill(*report, failure.place, failure.error, failure.message.c_str());
  } catch (const std::exception&) {
    return fill(*report, state().registry.records().front().object.place, cudaErrorMemoryAllocation,
                "cuctor: error: the host is out of memory");
  }
}

/// For what happens before main, where nobody could handle a failure.
template <class Action>
void attempt_or_stop(Action action) {
  Report report;
  if (const LockedRegistry locked; attempt(&report, action) == cudaSuccess) return;
  stop(report.message.data());
}

bool is_unloading = false;

void fetch_at_exit() {
  // A forked child inherits the handler, but not the contexts.
  if (is_unloading || state().fetching_process != getpid()) return;
  Report ignored;
  const LockedRegistry locked;
  attempt(&ignored, fetch_last_values);
}

/// An exit handler that is registered once CUDA has started runs before CUDA's own, while the
/// destructors of earlier globals run after that.
void arrange_fetch_at_exit() {
  if (state().fetching_process != 0 || state().contexts.all().empty()) return;
  if (std::atexit(fetch_at_exit) == 0) state().fetching_process = getpid();
}

bool is_about_kernels(const Use& use) { return use.kind <= Use::Kind::unseen_launch; }

cudaError_t before_use(Use* use, Report* report) {
  return attempt(report, [&](Registry& registry, Contexts& contexts) {
    const bool is_own_use = use->caller == &this_member();
    registry.admit_waiting(is_own_use);
    if (is_about_kernels(*use)) {
      before_launch(registry, contexts, *use);
    } else {
      before_symbol_call(registry, contexts, *use, is_own_use);
    }
    arrange_fetch_at_exit();
  });
}

cudaError_t after_use(Use* use, Report* report) {
  return attempt(report, [&](Registry& registry, Contexts& contexts) {
    (is_about_kernels(*use) ? after_launch : after_symbol_call)(registry, contexts, *use);
  });
}

cudaError_t name(Naming* naming, Report* report) {
  return attempt(report, [&](Registry& registry, Contexts& contexts) {
    before_naming(registry, contexts, *naming);
  });
}

cudaError_t finalize(Report* report) {
  return attempt(report, [&](Registry& registry, Contexts& contexts) {
    const auto identity =
        contexts.all().empty() ? std::nullopt : Context::identify(registry, "finalize");
    Context* context = identity ? contexts.find(identity->id) : nullptr;
    if (context == nullptr) return;
    const CurrentContext current(identity->handle);
    Task{registry.records().front().object.place, "finalize"}.check(current.error(),
                                                                    "cuCtxPushCurrent");
    context->finalize();
    forget_lost_values(registry);
  });
}

cudaError_t translate(Address host, Address* device) {
  Registry& registry = state().registry;
  std::optional<Registry::Variable> variable = registry.variable_holding(host);
  if (!variable) {
    variable = registry.variable_holding(host - 1);
    if (!variable || !variable->has_guard()) return cudaSuccess;
  }
  if (variable->record != nullptr && !variable->record->is_shared) {
    registry.share(*variable->record);
    ++ProcessState::get().shared_objects;
  }
  const RelaxedCapture relaxed;
  void* start = nullptr;
  const cudaError_t error = real::get_symbol_address(&start, variable->symbol);
  *device = address_of(start) + (host - variable->host.begin);
  return error;
}

std::size_t count_symbols(Address object) {
  std::size_t count = 0;
  state().registry.for_each_at(object, [&](const Record&) { ++count; });
  return count;
}

void note_stream(StreamEvent event, cudaStream_t stream, ContextId context) {
  // After a failure the stream counts as one that cannot be asked, which is only slower.
  Report ignored;
  attempt(&ignored,
          [&](Registry&, Contexts& contexts) { contexts.note_stream(event, stream, context); });
}

Member member{before_use,    after_use,   name,    finalize, translate,
              count_symbols, note_stream, nullptr, nullptr};

void join_if_needed() {
  if (state().registry.records().empty() || std::exchange(state().has_joined, true)) return;
  ProcessState::get().join(member);
  ProcessState::get().advance_epoch();
}

void leave() {
  if (!std::exchange(state().has_joined, false)) return;
  ProcessState::get().leave(member);
  state().contexts.clear();
  state().registry.clear();
}

/// Nobody is left to hear of a failure here, or to try again, so it is only printed.
void finalize_everywhere() {
  for (Context& context : state().contexts.all()) {
    if (!context.is_alive().value_or(false)) continue;
    const CurrentContext current(context.identity().handle);
    if (current.error() != cudaSuccess) continue;
    const RelaxedCapture relaxed;
    if (relaxed.error() != cudaSuccess) continue;
    if (context.needs_finalizing() && cudaDeviceSynchronize() != cudaSuccess) continue;
    Report report;
    if (attempt(&report, [&](Registry&, Contexts&) { context.finalize(); }) != cudaSuccess) {
      std::fprintf(stderr, "%s\n", report.message.data());
    }
  }
  state().contexts.clear();
  ProcessState::get().advance_epoch();
}

/// In dlclose, this runs before the binary's static destructors, from which the unwinder could not
/// find its way up the stack.
__attribute__((destructor)) void note_unloading() {
  is_unloading = ProcessState::find() != nullptr && is_inside_dlclose();
}

/// The priority puts this after them.
__attribute__((destructor(101))) void free_if_unloading() {
  if (!is_unloading) return;
  {
    const LockedRegistry locked;
    leave();
  }
  delete std::exchange(state_pointer, nullptr);
  stop_recording_allocations();
  ProcessState::release();
}

}  // namespace

const Member& this_member() { return member; }

Registry* LockedRegistry::operator->() const { return &state().registry; }

void add_symbol(const Symbol& symbol) {
  attempt_or_stop([&](Registry& registry, Contexts&) {
    registry.add_symbol(symbol);
    join_if_needed();
  });
}

Record* add_object(const Description& object, Unit unit) {
  const LockedRegistry registry;
  Record* record = registry->add(object, unit);
  join_if_needed();
  return record;
}

void finish_object(Record& record, Range constructed) {
  attempt_or_stop([&](Registry& registry, Contexts&) {
    record.constructed = constructed;
    registry.finish_construction(record);
  });
}

void take_cuda_memory_turns_of(Record& record) {
  attempt_or_stop([&](Registry&, Contexts&) { take_cuda_memory_turns(record); });
}

std::vector<Address> list_named_early() {
  std::vector<Address> variables;
  if (state_pointer == nullptr) return variables;
  const LockedRegistry registry;
  for (const Record& record : registry->records()) {
    if (record.was_named_early && !record.is_named_by_plain_file &&
        record.stage != Record::Stage::withdrawn)
      variables.push_back(record.host.begin);
  }
  return variables;
}

Description withdraw_object(Record& record) {
  const LockedRegistry registry;
  if (is_unloading) finalize_everywhere();
  const Description object = record.object;
  registry->withdraw(record);
  if (!registry->has_objects()) leave();
  return object;
}

void before_unregistering(Module module) {
  if (!is_unloading) return;
  const LockedRegistry registry;
  const auto needs_module = [&](const Record& record) {
    return record.module == module && !record.is_adopted &&
           record.stage != Record::Stage::withdrawn;
  };
  if (std::any_of(registry->records().begin(), registry->records().end(), needs_module))
    finalize_everywhere();
}

void end_file(Unit unit) {
  attempt_or_stop([&](Registry& registry, Contexts&) { registry.seal(unit); });
}

void adopt(Address address) {
  attempt_or_stop([&](Registry& registry, Contexts&) {
    registry.adopt(address);
    join_if_needed();
  });
}

Step begin_reconstruction(Address address) {
  Step destroy = nullptr;
  LockedRegistry()->for_each_at(address, [&](Record& record) {
    if (record.object.destroy != nullptr) destroy = std::exchange(record.object.destroy, nullptr);
    // Nothing may look at it until the constructor has returned.
    record.awaits_construction = true;
    record.is_dirty = false;
    ProcessState::get().advance_epoch();
  });
  return destroy;
}

void end_reconstruction(Address address, Step destroy, Range constructed) {
  attempt_or_stop([&](Registry& registry, Contexts&) {
    registry.for_each_at(address, [&](Record& record) {
      record.object.destroy = std::exchange(destroy, nullptr);
      record.awaits_construction = false;
      record.constructed = constructed;
      record.is_dirty = record.was_opened = true;
      ProcessState::get().advance_epoch();
      if (record.is_managed()) return;
      // All of it is new, in every context.
      record.value = Value();
      record.shown = nullptr;
      registry.refresh_only(record);
    });
  });
}

void add_kernel_handle(const void* handle, const void* stub) {
  const LockedRegistry locked;
  state().stubs[handle] = stub;
}

const void* find_stub(const void* kernel) {
  const auto found = state().stubs.find(kernel);
  return found != state().stubs.end() ? found->second : kernel;
}

}  // namespace cuctor::detail

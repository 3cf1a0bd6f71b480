#include "device/context.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/send.h"
#include "device/staging.h"
#include "process/cuda_memory.h"
#include "process/managed.h"

namespace cuctor::detail {
namespace {

using State = Replica::State;

/// A block of this size can be launched however many registers its kernel uses.
constexpr std::size_t block_size = 128;

Task initializing(const Record& record) { return {record.object.place, "initialize"}; }

Address workplace_of(const Replica& replica) {
  return replica.staging != nullptr ? address_of(replica.staging.get()) : replica.symbol;
}

/// Enough for an object of any type, without knowing it: alignment divides size.
std::size_t alignment_for_size(std::size_t size) { return std::max(size & (~size + 1), word_size); }

Address look_up_symbol(const Task& task, const void* symbol) {
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  const cudaError_t earlier = real::peek_at_last_error();
  void* address = nullptr;
  const cudaError_t error = real::get_symbol_address(&address, symbol);
  if (error != cudaErrorNoKernelImageForDevice && error != cudaErrorUnsupportedPtxVersion) {
    task.check(error, "cudaGetSymbolAddress");
    return address_of(address);
  }
  // The file's own launches will say so. Until then the program must find no trace of it.
  real::get_last_error();
  if (unreported_error == cudaSuccess) unreported_error = earlier;
  return 0;
}

/// Host code saw zeros in place of the first value. Call it before any kernel can change that.
void check_early_naming(const Replica& replica) {
  Record& record = replica.record;
  const Task task{record.object.place, "use"};
  std::vector<Byte> first(record.host.size);
  replica.context.resources.read(task, first.data(), {replica.symbol, first.size()});
  if (!is_zero(first.data(), first.size()) &&
      std::memcmp(first.data(), bytes_at(record.host.begin), first.size()) != 0) {
    if (record.is_named_by_plain_file) {
      throw task.failure(cudaErrorIllegalState,
                         "a plain C++ file names it, and only the device has its first value",
                         "compile that file as CUDA, or use the variable in host code of the file "
                         "that defines it");
    }
    throw task.failure(cudaErrorIllegalState,
                       "a global's initializer named it before CUDA had loaded its value",
                       "use it from main on, or in the file that defines it");
  }
  record.was_named_early = false;
}

}  // namespace

std::optional<Context::Identity> Context::identify(Registry& registry, const char* verb) {
  const Driver& driver = *Driver::get();
  for (const Record& record : registry.records()) {
    if (!record.is_due() || record.is_managed()) continue;
    const Task task{record.object.place, verb};
    Identity identity{nullptr, 0, look_up_symbol(task, record.object.storage), std::nullopt};
    if (identity.symbol == 0) continue;
    task.check(driver.find_allocation(identity.symbol, identity.allocation),
               "cuPointerGetAttributes");
    if (identity.allocation) identity.handle = identity.allocation->context;
    if (identity.handle == nullptr)
      task.check(driver.get_current_context(&identity.handle), "cuCtxGetCurrent");
    task.check(driver.get_context_id(identity.handle, &identity.id), "cuCtxGetId");
    return identity;
  }
  return std::nullopt;
}

Context::Context(Registry& objects, const Identity& identity)
    : registry(objects),
      order(identity.handle, resources, [] { ProcessState::get().advance_epoch(); }),
      identity_(identity) {}

std::optional<bool> Context::is_alive() const {
  // The handle of a destroyed context must not be used, but any address can be asked about.
  std::optional<CudaAllocation> now;
  if (!identity_.allocation || Driver::get()->find_allocation(identity_.symbol, now) != cudaSuccess)
    return std::nullopt;
  return now && now->id == identity_.allocation->id;
}

Replica* Context::find(const Record& record) const {
  for (Replica* replica : record.replicas) {
    if (&replica->context == this) return replica;
  }
  return nullptr;
}

Replica* Context::replica_of(Record& record) {
  if (Replica* replica = find(record)) return replica;
  if (record.module == nullptr || record.stage == Record::Stage::withdrawn) return nullptr;
  const Address symbol = find_symbol(initializing(record), record.object.storage);
  if (symbol == 0) return nullptr;
  // With several contexts, what the host's object shows depends on which is current.
  ProcessState::get().advance_epoch();
  return &replicas_.emplace_back(record, *this, symbol);
}

Address Context::find_symbol(const Task& task, const void* symbol) {
  const auto known = symbols_.find(symbol);
  return known != symbols_.end()
             ? known->second
             : symbols_.emplace(symbol, look_up_symbol(task, symbol)).first->second;
}

Stream Context::own_stream(const Task& task) {
  return {resources.own_stream(task), Stream::own_id, Stream::Kind::lasting};
}

void Context::prepare(bool has_other_contexts) {
  if (prepared_at_ == registry.arrivals()) return;
  std::vector<Replica*> due;
  for (Record& record : registry.records()) {
    Replica* replica = record.is_due() && !record.is_managed() ? replica_of(record) : nullptr;
    if (replica != nullptr) due.push_back(replica);
  }
  if (due.empty()) return;
  registry.take_late_managed_turns();
  const CurrentContext current(identity_.handle);
  initializing(due.front()->record).check(current.error(), "cuCtxPushCurrent");

  for (const Replica* replica : due) {
    if (replica->record.was_named_early) check_early_naming(*replica);
  }
  // As in plain C++, all storage is zero before the first constructor runs.
  for (Replica* replica : due) {
    const Description& object = replica->record.object;
    if (!object.on_device || object.construct == nullptr || replica->state != State::absent)
      continue;
    const Task task = initializing(replica->record);
    if (object.memory == Memory::constant && replica->staging == nullptr) {
      // The spare byte keeps its end from being the start of another allocation.
      replica->staging = resources.allocate(task, object.size + 1, alignment_for_size(object.size));
    }
    task.check(cudaMemsetAsync(pointer_to(workplace_of(*replica)), 0, object.size,
                               resources.own_stream(task)),
               "cudaMemsetAsync");
  }
  for (Replica* replica : due) {
    if (replica->state == State::ready) continue;
    if (replica->record.object.on_device) {
      construct(*replica, has_other_contexts);
    } else if (replica->record.last_reader == nullptr) {
      send_unless_stale(*replica);
    }
  }
  for (Replica* replica : due) {
    if (replica->is_at_turn ||
        (replica->state != State::ready && replica->record.last_reader != nullptr))
      send_unless_stale(*replica);
  }
  resources.wait(initializing(due.front()->record), "its upload");
  prepared_at_ = registry.arrivals();
}

void Context::send_unless_stale(Replica& replica) {
  try {
    send_present_value(replica, own_stream(initializing(replica.record)));
  } catch (const Failure& failure) {
    // The host may set the pointer right before a kernel that can reach the object is launched.
    if (failure.error != cudaErrorInvalidDevicePointer || !registry.may_be_stale(replica.record))
      throw;
  }
}

void Context::construct(Replica& replica, bool has_other_contexts) {
  Record& record = replica.record;
  const Description& object = record.object;
  const Task task = initializing(record);
  if (object.construct != nullptr) {
    if (replica.state == State::absent) {
      send_turns(*this, record.turns, own_stream(task));
      check_cuda_memory_turns(record, resources.own_stream(task));
    }
    with_managed_turns(record, registry.records(), has_other_contexts, [&] {
      if (replica.state == State::absent) {
        launch(task, object.construct, object.threads, replica);
        replica.state = State::constructed;
        if (object.destroy != nullptr) destructible_.push_back(&replica);
        for (const Turn& turn : record.turns) {
          Replica* read = find(*turn.record);
          if (read != nullptr && turn.record->may_be_written_by_kernels()) read->note_write();
        }
      }
      resources.wait(task, "its constructor");
    });
    pass_on_cuda_memory_turns(record, registry.records(), resources.own_stream(task));
    if (replica.staging != nullptr) {
      std::vector<Byte> bytes(object.size);
      resources.read(task, bytes.data(), {workplace_of(replica), object.size});
      check_movable(object, bytes, workplace_of(replica));
      move_object(object, bytes, workplace_of(replica), replica.symbol);
      task.check(real::copy_to_symbol(object.storage, bytes.data(), object.size, 0,
                                      cudaMemcpyHostToDevice, resources.own_stream(task)),
                 "cudaMemcpyToSymbolAsync");
    }
    log(object.place, "constructed", object.size, &identity_.id);
  }
  replica.state = State::ready;
  replica.is_at_turn = replica.is_newly_built = true;
  replica.note_write();
}

void Context::launch(const Task& task, Step kernel, std::size_t threads, const Replica& replica) {
  const std::size_t block = threads <= 1 ? 1 : block_size;
  const std::size_t grid = threads <= 1 ? 1 : (threads + block - 1) / block;
  Address at = workplace_of(replica);
  std::array<void*, 1> arguments{&at};
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  task.check(real::launch_kernel(reinterpret_cast<const void*>(kernel), dim3(grid), dim3(block),
                                 arguments.data(), 0, resources.own_stream(task)),
             "cudaLaunchKernel");
}

void Context::finalize() {
  prepared_at_ = 0;
  // A destructor is a kernel like any other, and may read any object.
  if (!destructible_.empty())
    registry.refresh([&]() -> const Records& { return registry.reach_of(nullptr); });
  for (Replica& replica : replicas_) {
    if (!destructible_.empty() && replica.state == State::ready && replica.record.is_due() &&
        replica.is_behind())
      send_unless_stale(replica);
  }
  while (!destructible_.empty()) destroy(*destructible_.back());
  // Nothing may count as ready once its memory starts to go.
  replicas_.clear();
  read_only.clear();
  kept.clear();
  order.clear();
  resources.release({registry.records().front().object.place, "finalize"});
}

void Context::destroy(Replica& replica) {
  const Description& object = replica.record.object;
  const Task task{object.place, "finalize"};
  if (replica.staging != nullptr && replica.state == State::ready) {
    std::vector<Byte> bytes(object.size);
    resources.read(task, bytes.data(), {replica.symbol, object.size});
    move_object(object, bytes, replica.symbol, workplace_of(replica));
    task.check(Driver::get()->copy_to_device(workplace_of(replica), bytes.data(), object.size,
                                             resources.own_stream(task)),
               "cuMemcpyHtoDAsync");
  }
  launch(task, object.destroy, 1, replica);
  replica.state = State::absent;
  destructible_.pop_back();
  resources.wait(task, "its destructor");
  log(object.place, "destroyed", object.size, &identity_.id);
}

}  // namespace cuctor::detail

#include "machine.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace stand_in {

Thread& this_thread() {
  // Never destroyed, since static destructors may call CUDA.
  static auto& threads = *new std::deque<Thread>;
  thread_local Thread* thread = nullptr;
  if (thread == nullptr) {
    const std::lock_guard lock(Machine::get().mutex);
    thread = &threads.emplace_back();
  }
  return *thread;
}

Machine& Machine::get() {
  static Machine& machine = []() -> Machine& {
    Machine& fresh = *new Machine;
    if (const char* count = std::getenv("STAND_IN_DEVICES")) {
      fresh.device_count = static_cast<int>(std::strtol(count, nullptr, 10));
    }
    return fresh;
  }();
  return machine;
}

cudaError_t Machine::enter(const char* function) {
  if (forbids_calls) {
    std::fprintf(stderr, "stand-in: %s was called while calls are forbidden\n", function);
    std::abort();
  }
  ++calls[function];
  if (failure == cudaSuccess || calls_until_failure-- != 0) return cudaSuccess;
  failed_function = function;
  return std::exchange(failure, cudaSuccess);
}

cudaError_t Machine::bind_context() {
  if (device_count == 0) return cudaErrorNoDevice;
  is_started = true;
  Thread& thread = this_thread();
  if (thread.stack.empty()) thread.stack.push_back(&primaries.at(thread.device));
  for (int device = 0; device != device_count; ++device) {
    if (thread.current() == &primaries.at(device)) activate_primary(device);
  }
  return status_of(thread.current());
}

CUcontext Machine::activate_primary(int device) {
  CUctx_st& context = primaries.at(device);
  if (!context.is_alive) context = {device, ++last_id, true};
  return &context;
}

CUcontext Machine::create_context(int device) {
  return &other_contexts.emplace_back(CUctx_st{device, ++last_id, true});
}

void Machine::destroy_context(CUcontext context) {
  drain(context);
  for (auto next = allocations.begin(); next != allocations.end();) {
    const auto& [start, allocation] = *next++;
    if (allocation.context == context) free(const_cast<void*>(start));
  }
  for (CUstream_st& stream : streams) stream.is_destroyed |= stream.context == context;
  *context = {context->device};
}

cudaError_t Machine::status_of(CUcontext context) {
  if (context == nullptr) return cudaErrorDeviceUninitialized;
  if (!context->is_alive) return cudaErrorContextIsDestroyed;
  return context->has_faulted ? cudaErrorIllegalAddress : cudaSuccess;
}

void* Machine::allocate(std::size_t size, Allocation::Kind kind, CUcontext context) {
  constexpr std::size_t alignment = 256;
  void* start = nullptr;
  if (const auto [first, last] = freed.equal_range(size); first != last) {
    start = std::prev(last)->second;
    freed.erase(std::prev(last));
  } else {
    start = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  }
  std::memset(start, kind == Allocation::Kind::symbol ? 0 : 0xa5, size);
  allocations[start] = {size, kind, context, ++last_id};
  return start;
}

void Machine::free(void* start) {
  const Allocation allocation = allocations.extract(start).mapped();
  if (allocation.kind == Allocation::Kind::registered) return;
  std::memset(start, 0xdd, allocation.size);
  freed.emplace(allocation.size, start);
}

const Allocation* Machine::find(const void* address, std::size_t size) const {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  const std::size_t offset = static_cast<const char*>(address) - static_cast<const char*>(start);
  return offset + size <= allocation.size ? &allocation : nullptr;
}

void* Machine::find_symbol(CUcontext context, const void* twin) {
  const auto symbol = symbols.find(twin);
  if (symbol == symbols.end()) return nullptr;
  void*& address = context->symbols[twin];
  if (address == nullptr)
    address = allocate(symbol->second.size, Allocation::Kind::symbol, context);
  return address;
}

cudaStream_t Machine::create_stream(CUcontext context) {
  return &streams.emplace_back(CUstream_st{context, ++last_id});
}

cudaStream_t Machine::resolve(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy) return nullptr;
  if (stream == cudaStreamPerThread) {
    CUcontext context = this_thread().current();
    cudaStream_t& own = context->thread_streams[&this_thread()];
    return own != nullptr ? own : own = create_stream(context);
  }
  if (stream->is_destroyed) {
    std::fputs("stand-in: a destroyed stream was used\n", stderr);
    std::abort();
  }
  return stream;
}

CUcontext Machine::context_of(cudaStream_t stream) {
  return stream == cudaStreamPerThread || resolve(stream) == nullptr ? this_thread().current()
                                                                     : stream->context;
}

cudaError_t Machine::submit(cudaStream_t stream, Work work) {
  stream = resolve(stream);
  if (stream == nullptr) {
    if (const cudaError_t error = check_capture(); error != cudaSuccess) return error;
    work();
  } else if (stream->capture != nullptr) {
    stream->capture->nodes.push_back(std::move(work));
  } else {
    stream->queue.push_back(std::move(work));
  }
  return cudaSuccess;
}

cudaError_t Machine::submit_copy(cudaStream_t stream, void* to, const void* from,
                                 std::size_t size) {
  const Work copy = [=] { std::memcpy(to, from, size); };
  stream = resolve(stream);
  if (stream == nullptr || stream->capture != nullptr) return submit(stream, copy);
  if (find(from) == nullptr) {
    const std::string bytes(static_cast<const char*>(from), size);
    return submit(stream, [=] { std::memcpy(to, bytes.data(), size); });
  }
  submit(stream, copy);
  if (find(to) == nullptr) run(stream);
  return cudaSuccess;
}

void Machine::run(cudaStream_t stream, std::size_t position) {
  while (stream->started < position && !stream->queue.empty()) {
    const Work work = std::move(stream->queue.front());
    stream->queue.pop_front();
    ++stream->started;
    if (!stream->context->has_faulted) work();
  }
}

void Machine::drain(CUcontext context) {
  for (CUstream_st& stream : streams) {
    if (stream.context == context) run(&stream);
  }
}

cudaError_t Machine::check_capture() {
  cudaError_t error = cudaSuccess;
  if (this_thread().capture_mode == cudaStreamCaptureModeRelaxed) return error;
  for (CUstream_st& stream : streams) {
    if (stream.capture == nullptr) continue;
    stream.is_capture_valid = false;
    error = cudaErrorStreamCaptureUnsupported;
  }
  return error;
}

Work Machine::bind_launch(const void* kernel, std::size_t threads, void** arguments,
                          CUcontext context) {
  const auto binder = binders.find(kernel);
  if (binder == binders.end()) return [] {};
  return [this, threads, context, work = binder->second(arguments)] {
    running_context = context;
    running_threads = threads;
    work();
  };
}

namespace {

/// Holds the machine's lock for one expression.
class Locked {
 public:
  Machine* operator->() const { return &Machine::get(); }

 private:
  std::lock_guard<std::recursive_mutex> lock_{Machine::get().mutex};
};

}  // namespace

void set_binder(const void* kernel, Binder binder) {
  Locked()->binders[kernel] = std::move(binder);
}

void* symbol(const void* twin) { return Locked()->find_symbol(Locked()->running_context, twin); }

std::size_t thread_count() { return Locked()->running_threads; }

void fault() { Locked()->running_context->has_faulted = true; }

void set_device_count(int count) { Locked()->device_count = count; }

void fail_call(std::size_t skipped, cudaError_t error) {
  const Locked machine;
  machine->calls_until_failure = skipped;
  machine->failure = error;
  machine->failed_function = nullptr;
}

const char* stop_failing() {
  const Locked machine;
  machine->failure = cudaSuccess;
  return machine->failed_function;
}

void set_loadable(const void* twin, bool is_loadable) {
  Locked()->symbols.at(twin).is_loadable = is_loadable;
}

std::size_t count_queued(cudaStream_t stream) {
  const Locked machine;
  return stream->queue.size();
}

void forbid_calls() { Locked()->forbids_calls = true; }

std::size_t count_calls(const char* function) { return Locked()->calls[function]; }

std::size_t count_live_contexts() {
  const Locked machine;
  const auto count = [](const auto& contexts) {
    return std::count_if(contexts.begin(), contexts.end(),
                         [](const CUctx_st& context) { return context.is_alive; });
  };
  return count(machine->primaries) + count(machine->other_contexts);
}

std::size_t count_allocations() {
  const Locked machine;
  return std::count_if(
      machine->allocations.begin(), machine->allocations.end(),
      [](const auto& entry) { return entry.second.kind == Allocation::Kind::device; });
}

}  // namespace stand_in

#include "calls/lifecycle.h"

#include <cstdio>
#include <utility>

#include "calls/binary.h"
#include "platform/failure.h"

namespace cuctor::detail {
namespace {

/// Called without the process's lock, since a handler may do anything.
cudaError_t deliver(const Report& report, Unhandled unhandled) {
  cuctor_error_handler handler = nullptr;
  {
    const std::lock_guard lock(ProcessState::get());
    handler = ProcessState::get().handler;
  }
  if (handler != nullptr) {
    const cuctor_failure failure{report.object.data(), report.file.data(), report.line,
                                 report.error, report.message.data()};
    handler(&failure);
  } else if (unhandled == Unhandled::stop) {
    stop(report.message.data());
  } else {
    std::fprintf(stderr, "%s\n", report.message.data());
  }
  return report.error;
}

void require_cuda_runtime() {
  if (&cudaFree == nullptr) stop("cuctor: error: this binary is not linked with a CUDA runtime");
}

/// The process's count of endings when this thread last had a context.
thread_local std::uint64_t had_context_at = 0;

/// Sets `other` to the context of `stream` unless that is current. An error here is not an
/// object's: the call would have had it without cuctor, as when there is no GPU.
cudaError_t find_context(cudaStream_t stream, CUcontext& other, ContextId& id) {
  const std::uint64_t endings = ProcessState::get().endings();
  const Driver* driver = had_context_at == endings ? Driver::get() : nullptr;
  if (driver == nullptr || driver->find_context(stream, other, id) != CUDA_SUCCESS) {
    require_cuda_runtime();
    // The intercepted call is about to create this context anyway.
    const RelaxedCapture relaxed;
    const cudaError_t error = relaxed.error() != cudaSuccess ? relaxed.error() : cudaFree(nullptr);
    if (error != cudaSuccess) return error;
    driver = Driver::get();
    if (driver == nullptr) return cudaErrorInsufficientDriver;
    if (const CUresult result = driver->find_context(stream, other, id); result != CUDA_SUCCESS)
      return to_error(result);
    had_context_at = endings;
  }
  CUcontext current = nullptr;
  if (other != nullptr && driver->get_current_context(&current) == CUDA_SUCCESS && current == other)
    other = nullptr;
  return cudaSuccess;
}

/// Runs `action` with the process locked, and with the context of the use's stream current.
template <class Action>
cudaError_t in_context_of(Use& use, Action action) {
  CUcontext other = nullptr;
  if (const cudaError_t error = find_context(use.stream, other, use.context); error != cudaSuccess)
    return error;
  use.is_in_current_context = other == nullptr;
  const CurrentContext current(other);
  if (current.error() != cudaSuccess) return current.error();
  const std::lock_guard lock(ProcessState::get());
  return action(ProcessState::get());
}

template <class Argument>
cudaError_t ask_members(cudaError_t (*Member::*function)(Argument*, Report*), Argument& argument,
                        Report& report) {
  for (const Member* member = ProcessState::get().first_member(); member != nullptr;
       member = member->next) {
    if ((member->*function)(&argument, &report) != cudaSuccess) break;
  }
  return report.error;
}

/// Sets `primary` to that of the current device, or to null if it is not active. Creates none.
cudaError_t find_primary_context(const Driver& driver, CUcontext& primary) {
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device); error != cudaSuccess) return error;
  unsigned flags = 0;
  int is_active = 0;
  CUresult result = driver.get_primary_context_state(device, &flags, &is_active);
  if (result != CUDA_SUCCESS || is_active == 0) return to_error(result);
  result = driver.retain_primary_context(&primary, device);
  return to_error(result != CUDA_SUCCESS ? result : driver.release_primary_context(device));
}

enum class Ending : unsigned char { finalize, reset };

/// It stays current, and compute-sanitizer would report any question about it as an error.
thread_local CUcontext last_reset_context = nullptr;

/// Sets `context` to the one that is to end, or to null if there is none.
cudaError_t find_ending_context(Ending ending, CUcontext& context) {
  const Driver* driver = Driver::get();
  if (driver == nullptr) return cudaErrorInsufficientDriver;
  CUcontext current = nullptr;
  if (const CUresult result = driver->get_current_context(&current); result != CUDA_SUCCESS) {
    return to_error(result);
  }
  if (current != nullptr && current != last_reset_context && ending == Ending::finalize) {
    ContextId id = 0;
    const CUresult result = driver->get_context_id(current, &id);
    if (result == CUDA_SUCCESS) context = current;
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED ? cudaSuccess : to_error(result);
  }
  const cudaError_t error = find_primary_context(*driver, context);
  // A reset destroys nothing unless the primary context is current.
  if ((current != nullptr || ending == Ending::reset) && current != context) context = nullptr;
  if (context != nullptr && ending == Ending::reset) last_reset_context = context;
  return error;
}

cudaError_t finalize_members(Ending ending, Report& report) {
  ProcessState& process = ProcessState::get();
  {
    const std::lock_guard lock(process);
    if (!process.has_members() || !process.has_used_cuda) return cudaSuccess;
    process.note_ending();
  }
  require_cuda_runtime();
  CUcontext context = nullptr;
  const cudaError_t search_error = find_ending_context(ending, context);
  if (search_error != cudaSuccess || context == nullptr) return search_error;

  const CurrentContext current(context);
  if (current.error() != cudaSuccess) return current.error();
  const RelaxedCapture relaxed;
  if (relaxed.error() != cudaSuccess) return relaxed.error();
  // A fault here is a kernel's of the user, and no destructor can run after it.
  if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) return error;

  const std::lock_guard lock(process);
  process.note_ending();
  for (const Member* member = process.last_member(); member != nullptr; member = member->previous) {
    if (member->finalize(&report) != cudaSuccess) return report.error;
  }
  return cudaSuccess;
}

cudaError_t end_context(Ending ending, Unhandled unhandled) {
  Report report;
  const cudaError_t error = finalize_members(ending, report);
  return report.error != cudaSuccess ? deliver(report, unhandled) : error;
}

}  // namespace

cudaError_t before_use(Use& use, std::uint64_t& epoch, Unhandled unhandled) {
  epoch = ProcessState::get().epoch();
  if (!ProcessState::get().has_members()) return cudaSuccess;
  use.caller = &this_member();
  Report report;
  const cudaError_t error = in_context_of(use, [&](ProcessState& process) {
    if (use.kind == Use::Kind::launch) use.subject = find_stub(use.subject);
    process.has_used_cuda = true;
    // One binary's pointer may have led to an object of a binary that has answered already.
    for (std::uint64_t shared = ~0ULL;
         std::exchange(shared, process.shared_objects) != process.shared_objects;) {
      if (ask_members(&Member::before_use, use, report) != cudaSuccess || use.is_done) break;
    }
    epoch = process.epoch();
    return report.error;
  });
  return report.error != cudaSuccess ? deliver(report, unhandled) : error;
}

cudaError_t before_use(Use use, Unhandled unhandled) {
  std::uint64_t epoch = 0;
  return before_use(use, epoch, unhandled);
}

cudaError_t after_use(Use& use, std::uint64_t epoch) {
  const ProcessState& process = ProcessState::get();
  if (!process.has_members() || (!use.needs_fetch && process.epoch() == epoch)) return cudaSuccess;
  Report report;
  in_context_of(use, [&](ProcessState&) { return ask_members(&Member::after_use, use, report); });
  // As without cuctor, the fault of a kernel is for a later call to report.
  return report.error == cudaSuccess || is_kernel_fault(report.error)
             ? cudaSuccess
             : deliver(report, Unhandled::stop);
}

cudaError_t launch_in_full(const void* kernel, cudaStream_t stream, LaunchCall call, void* data) {
  Use use{Use::Kind::launch, kernel, stream};
  std::uint64_t epoch = 0;
  if (const cudaError_t error = before_use(use, epoch); error != cudaSuccess)
    return unreported_error = error;
  if (const cudaError_t error = call(data); error != cudaSuccess) return error;
  if (use.caller != nullptr && use.can_repeat && !use.needs_fetch)
    recent_launches.add(kernel, use, epoch);
  const cudaError_t error = after_use(use, epoch);
  return error != cudaSuccess ? unreported_error = error : error;
}

cudaError_t after_overtaken_launch(const void* kernel, cudaStream_t stream) {
  Use use{Use::Kind::launch, kernel, stream};
  if (const std::lock_guard lock(ProcessState::get()); kernel != nullptr)
    use.subject = find_stub(kernel);
  const cudaError_t error = after_use(use, 0);
  return error != cudaSuccess ? unreported_error = error : error;
}

Named name_object(Address object, Access access, bool adopts) {
  if (adopts) adopt(object);
  ProcessState& process = ProcessState::get();
  Naming naming{object, access != Access::read};
  Report report;
  std::unique_lock lock(process);
  Opening& opening = process.opening_of(object);
  if (access == Access::keep) opening.is_kept = true;
  if (access == Access::write)
    __atomic_store_n(&opening.count, opening.count + 1, __ATOMIC_RELEASE);
  if (ask_members(&Member::name, naming, report) == cudaSuccess && naming.needs_context) {
    lock.unlock();
    naming = {object, naming.is_write, true, before_use({Use::Kind::preparation})};
    lock.lock();
    ask_members(&Member::name, naming, report);
  }
  if (report.error == cudaSuccess) return {&opening, naming.can_repeat ? process.epoch() : 0};
  lock.unlock();
  unreported_error = deliver(report, Unhandled::stop);
  return {&opening, 0};
}

void note_stream(StreamEvent event, cudaStream_t stream) {
  if (!ProcessState::get().has_members() || Driver::get() == nullptr) return;
  Use use{Use::Kind::preparation, nullptr, stream};
  in_context_of(use, [&](ProcessState& process) {
    for (const Member* member = process.first_member(); member != nullptr; member = member->next) {
      member->note_stream(event, stream, use.context);
    }
    // A captured launch is another matter, and a new stream may have the handle of an old one.
    if (event != StreamEvent::creation) process.advance_epoch();
    return cudaSuccess;
  });
}

void before_reset() { end_context(Ending::reset, Unhandled::stop); }

cudaError_t finalize_current_context() { return end_context(Ending::finalize, Unhandled::print); }

}  // namespace cuctor::detail

#include "process/lifecycle.h"

#include <cstdio>
#include <mutex>

#include "platform/cuda_calls.h"
#include "platform/failure.h"
#include "process/binary.h"
#include "process/process_state.h"

namespace cuctor::detail {
namespace {

enum class Unhandled : unsigned char { stop, print };

/// Called without the process's lock, since a handler may do anything.
cudaError_t deliver(const Report& report, Unhandled unhandled) {
  cuctor_error_handler handler = nullptr;
  {
    const std::lock_guard lock(ProcessState::get());
    handler = ProcessState::get().handler();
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

/// Whether the current context exists, but an earlier kernel's fault has left it unusable.
bool has_faulted_with(cudaError_t error) {
  const Driver* driver = Driver::get();
  ContextId id = 0;
  return driver != nullptr && error >= cudaErrorIllegalAddress && error < cudaErrorNotPermitted &&
         error != cudaErrorContextIsDestroyed &&
         to_error(driver->get_context_id(nullptr, &id)) == error;
}

void require_cuda_runtime() {
  if (&cudaFree == nullptr) stop("cuctor: error: this binary is not linked with a CUDA runtime");
}

/// Leaves `report` alone where the fault is not an object's, and the call would have failed anyway.
cudaError_t prepare_members(cudaStream_t stream, Report& report) {
  ProcessState& process = ProcessState::get();
  const auto without_context = [&](cudaError_t error, const char* call) {
    // A global's destructor may call CUDA after it has shut down, and expects only an error.
    if (error == cudaErrorCudartUnloading || has_faulted_with(error)) return error;
    const std::lock_guard lock(process);
    for (const Member* member = process.first_member(); member != nullptr; member = member->next) {
      if (member->do_without_context(error, call, &report) != cudaSuccess) break;
    }
    return error;
  };

  // The intercepted call is about to create this context anyway.
  const RelaxedCapture relaxed;
  const cudaError_t error = relaxed.error() != cudaSuccess ? relaxed.error() : cudaFree(nullptr);
  if (error != cudaSuccess) return without_context(error, "creating a context");
  const Driver* driver = Driver::get();
  if (driver == nullptr) return without_context(cudaErrorInsufficientDriver, "cuGetProcAddress");

  const ContextFinder finder{driver->get_stream_context, driver->get_context_id};
  CUcontext context = nullptr;
  ContextId id = 0;
  if (const CUresult result = finder.find(stream, context, id); result != CUDA_SUCCESS) {
    return to_error(result);
  }
  std::optional<CurrentContext> current;
  if (context != nullptr && current.emplace(context).error() != cudaSuccess) {
    return without_context(current->error(), "cuCtxPushCurrent");
  }

  const std::lock_guard lock(process);
  const std::uint64_t epoch = process.epoch();
  process.note_use_of_cuda();
  for (const Member* member = process.first_member(); member != nullptr; member = member->next) {
    if (member->prepare(&this_member(), &report) != cudaSuccess) return report.error;
  }
  ready_contexts.add(id, epoch, finder);
  return cudaSuccess;
}

/// Out of line, so that a launch in a program with no objects clears no report.
__attribute__((noinline)) cudaError_t prepare(cudaStream_t stream, Unhandled unhandled) {
  require_cuda_runtime();
  Report report{};
  const cudaError_t error = prepare_members(stream, report);
  return report.error != cudaSuccess ? deliver(report, unhandled) : error;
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
  // A reset destroys nothing while a context of the driver API is current.
  if (current != nullptr && current != context) context = nullptr;
  if (context != nullptr && ending == Ending::reset) last_reset_context = context;
  return error;
}

cudaError_t finalize_members(Ending ending, Report& report) {
  ProcessState& process = ProcessState::get();
  if (const std::lock_guard lock(process); !process.has_members() || !process.has_used_cuda()) {
    return cudaSuccess;
  }
  require_cuda_runtime();
  process.advance_epoch();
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
  process.advance_epoch();
  for (const Member* member = process.last_member(); member != nullptr; member = member->previous) {
    if (member->finalize(&report) != cudaSuccess) return report.error;
  }
  return cudaSuccess;
}

cudaError_t end_context(Ending ending, Unhandled unhandled) {
  Report report{};
  const cudaError_t error = finalize_members(ending, report);
  return report.error != cudaSuccess ? deliver(report, unhandled) : error;
}

}  // namespace

cudaError_t before_first_use(cudaStream_t stream) {
  return ProcessState::get().has_members() ? prepare(stream, Unhandled::stop) : cudaSuccess;
}

void before_reset() { end_context(Ending::reset, Unhandled::stop); }

cudaError_t initialize_current_context() {
  if (!ProcessState::get().has_members() || ready_contexts.has_context_of(nullptr))
    return cudaSuccess;
  return prepare(nullptr, Unhandled::print);
}

cudaError_t finalize_current_context() { return end_context(Ending::finalize, Unhandled::print); }

}  // namespace cuctor::detail

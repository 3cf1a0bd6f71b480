// A stand-in for the CUDA runtime and driver, for tests on machines without a GPU.
//
// Device memory is host memory. Each context has its own copy of every symbol, which starts as
// zeros, and fresh allocations hold garbage. Work in any stream but the legacy one runs only when
// something waits for it. A kernel does nothing unless `emulate` gives it a host function.
// Two symbols registered at one host address abort the program, as does the use of a destroyed
// stream.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <functional>
#include <tuple>
#include <utility>

namespace stand_in {

using Work = std::function<void()>;

/// Copies a launch's arguments, and returns what the launch is to do with them.
using Binder = std::function<Work(void** arguments)>;

void set_binder(const void* kernel, Binder binder);

template <class... Parameters, std::size_t... Index>
std::tuple<Parameters...> copy_arguments([[maybe_unused]] void** arguments,
                                         std::index_sequence<Index...> /*unused*/) {
  return {*static_cast<Parameters*>(arguments[Index])...};
}

/// Has each launch of `kernel` call `function` once, whatever the number of threads.
template <class... Parameters, class Function>
void emulate(void (*kernel)(Parameters...), Function function) {
  set_binder(reinterpret_cast<const void*>(kernel), [function](void** arguments) -> Work {
    const auto values =
        copy_arguments<Parameters...>(arguments, std::index_sequence_for<Parameters...>());
    return [function, values] { std::apply(function, values); };
  });
}

// For emulated kernels.

/// The running kernel's context's copy of the symbol whose host twin is `twin`.
void* symbol(const void* twin);
std::size_t thread_count();
/// Leaves the running kernel's context unusable, as a bad access does.
void fault();

// For tests.

/// At most 8. The default is 1, or the variable STAND_IN_DEVICES.
void set_device_count(int count);

/// Makes the call that follows the next `skipped` ones fail with `error` and do nothing.
void fail_call(std::size_t skipped, cudaError_t error);
/// Calls off `fail_call`, and returns the name of the function that failed, or null if none did.
const char* stop_failing();

/// Makes the symbol one of a file that has no code for the GPU, or one like any other again.
void set_loadable(const void* twin, bool is_loadable);

/// From now on, any call but an unregistration aborts the program.
void forbid_calls();

std::size_t count_calls(const char* function);
std::size_t count_live_contexts();
/// Launches and copies in the stream that have yet to run.
std::size_t count_queued(cudaStream_t stream);
/// Those of cudaMalloc.
std::size_t count_allocations();

}  // namespace stand_in

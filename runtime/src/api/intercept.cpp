// The wrappers of the CUDA functions in intercepted.def.

#include <driver_types.h>
#include <vector_types.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "calls/binary.h"
#include "calls/lifecycle.h"

namespace cuctor::detail {
namespace {

/// An integer or pointer argument. On 64-bit Linux each takes one register or stack slot, so a
/// wrapper can forward it without knowing its type in the user's version of CUDA.
using Word = std::uintptr_t;
static_assert(sizeof(Word) == 8);

/// The real functions are weak, because no version of CUDA has them all.
template <class Function>
Function* linked(Function* real, const char* name) {
  if (real != nullptr) return real;
  std::fprintf(stderr, "cuctor: error: %s was called, but no CUDA runtime that has it is linked\n",
               name);
  std::abort();
}

cudaStream_t stream_or(cudaStream_t stream, cudaStream_t if_null) {
  return stream != nullptr ? stream : if_null;
}

/// Keeps an error for cudaGetLastError. CUDA's own record of it may be in another binary's copy of
/// the CUDA runtime, or not exist.
cudaError_t noted(cudaError_t error) {
  return error != cudaSuccess ? unreported_error = error : error;
}

template <class Function, class... Arguments>
cudaError_t call_after(const Use& use, Function* real, Arguments... arguments) {
  const cudaError_t error = noted(before_use(use));
  return error != cudaSuccess ? error : real(arguments...);
}

template <std::size_t Index, class Function, class... Words>
cudaError_t call_with_symbol(Use::Kind kind, Function* real, Words... words) {
  std::tuple arguments{words...};
  Use use{kind, pointer_to(std::get<Index>(arguments))};
  std::uint64_t epoch = 0;
  if (const cudaError_t error = noted(before_use(use, epoch)); error != cudaSuccess) return error;
  std::get<Index>(arguments) = address_of(use.symbol);
  return std::apply(real, arguments);
}

/// The forms that are not asynchronous ignore `stream`.
using SymbolCopy = cudaError_t(void* to, void* from, std::size_t size, std::size_t offset,
                               cudaMemcpyKind direction, cudaStream_t stream);

cudaError_t copy(SymbolCopy* real, Use use) {
  if (is_uploading) {
    return real(const_cast<void*>(use.subject), use.copy.buffer, use.copy.size, use.copy.offset,
                use.copy.direction, use.stream);
  }
  std::uint64_t epoch = 0;
  cudaError_t error = noted(before_use(use, epoch));
  if (error != cudaSuccess) return error;
  const auto& [buffer, size, offset, direction, is_async] = use.copy;
  if (!use.is_done) {
    void* symbol = const_cast<void*>(use.symbol);
    const bool is_to_symbol = use.kind == Use::Kind::copy_to_symbol;
    error = real(is_to_symbol ? symbol : buffer, is_to_symbol ? buffer : symbol, size, offset,
                 direction, use.stream);
  } else if (!is_async) {
    error = cudaStreamSynchronize(use.stream);
  }
  return error != cudaSuccess ? error : noted(after_use(use, epoch));
}

Use describe_copy(Use::Kind kind, void* to, void* from, Use::Copy copy, cudaStream_t stream) {
  const bool is_to_symbol = kind == Use::Kind::copy_to_symbol;
  copy.buffer = is_to_symbol ? from : to;
  return {kind, is_to_symbol ? to : from, stream, copy};
}

/// CUDA 12's cudaLaunchParams, which CUDA 13's headers no longer have.
struct LaunchOnDevice {
  void* kernel;
  dim3 grid;
  dim3 block;
  void** arguments;
  std::size_t shared;
  cudaStream_t stream;
};

/// Readies each of `left` launches in turn, around the one call that makes them all.
template <class Call>
cudaError_t launch_each(const LaunchOnDevice* next, unsigned left, const Call& call) {
  if (next == nullptr || left == 0) return call();
  return launch(next->kernel, stream_or(next->stream, cudaStreamLegacy),
                [&] { return launch_each(next + 1, left - 1, call); });
}

}  // namespace

// The linker chooses the names, and the macros' parameters are parts of declarations.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// bugprone-macro-parentheses)
#define CUCTOR_REAL(name) linked(__real_##name, #name)

#define CUCTOR_WRAP(Result, name, ...)                                \
  extern "C" __attribute__((weak)) Result __real_##name(__VA_ARGS__); \
  extern "C" Result __wrap_##name(__VA_ARGS__)

#define CUCTOR_WORDS_2(Type) Type a, Type b
#define CUCTOR_WORDS_3(Type) CUCTOR_WORDS_2(Type), Type c
#define CUCTOR_WORDS_5(Type) CUCTOR_WORDS_3(Type), Type d, Type e
#define CUCTOR_WORDS_6(Type) CUCTOR_WORDS_5(Type), Type f
#define CUCTOR_WORDS_7(Type) CUCTOR_WORDS_6(Type), Type g
#define CUCTOR_WORDS_9(Type) CUCTOR_WORDS_7(Type), Type h, Type i

#define CUCTOR_LAUNCH(name, if_null)                                                          \
  CUCTOR_WRAP(cudaError_t, name, const void* kernel, dim3 grid, dim3 block, void** arguments, \
              std::size_t shared, cudaStream_t stream) {                                      \
    return launch(kernel, stream_or(stream, if_null), [&] {                                   \
      return CUCTOR_REAL(name)(kernel, grid, block, arguments, shared, stream);               \
    });                                                                                       \
  }

#define CUCTOR_LAUNCH_EX(name, if_null)                                                     \
  CUCTOR_WRAP(cudaError_t, name, const cudaLaunchConfig_t* config, const void* kernel,      \
              void** arguments) {                                                           \
    return launch(kernel, stream_or(config != nullptr ? config->stream : nullptr, if_null), \
                  [&] { return CUCTOR_REAL(name)(config, kernel, arguments); });            \
  }

#define CUCTOR_GRAPH_LAUNCH(name, if_null)                                     \
  CUCTOR_WRAP(cudaError_t, name, cudaGraphExec_t graph, cudaStream_t stream) { \
    return launch(nullptr, stream_or(stream, if_null),                         \
                  [&] { return CUCTOR_REAL(name)(graph, stream); });           \
  }

#define CUCTOR_COPY(name, kind, if_null, is_async)                                             \
  CUCTOR_WRAP(cudaError_t, name, void* to, void* from, std::size_t size, std::size_t offset,   \
              cudaMemcpyKind direction, cudaStream_t stream) {                                 \
    return copy(                                                                               \
        CUCTOR_REAL(name),                                                                     \
        describe_copy(Use::Kind::kind, to, from, {nullptr, size, offset, direction, is_async}, \
                      is_async ? stream_or(stream, if_null) : if_null));                       \
  }

#define CUCTOR_SYMBOL(name, count, kind, index)                                                 \
  CUCTOR_WRAP(cudaError_t, name, CUCTOR_WORDS_##count(Word)) {                                  \
    return call_with_symbol<index>(Use::Kind::kind, CUCTOR_REAL(name), CUCTOR_WORDS_##count()); \
  }

#define CUCTOR_USE(name, count)                                                             \
  CUCTOR_WRAP(cudaError_t, name, CUCTOR_WORDS_##count(Word)) {                              \
    return call_after({Use::Kind::preparation}, CUCTOR_REAL(name), CUCTOR_WORDS_##count()); \
  }

#define CUCTOR_NEW_STREAM(name, count)                                                \
  CUCTOR_WRAP(cudaError_t, name, CUCTOR_WORDS_##count(Word)) {                        \
    const cudaError_t error = CUCTOR_REAL(name)(CUCTOR_WORDS_##count());              \
    if (error == cudaSuccess)                                                         \
      note_stream(StreamEvent::creation, *static_cast<cudaStream_t*>(pointer_to(a))); \
    return error;                                                                     \
  }

#define CUCTOR_CAPTURE(name, count, if_null)                                   \
  CUCTOR_WRAP(cudaError_t, name, CUCTOR_WORDS_##count(Word)) {                 \
    note_stream(StreamEvent::capture,                                          \
                stream_or(static_cast<cudaStream_t>(pointer_to(a)), if_null)); \
    return CUCTOR_REAL(name)(CUCTOR_WORDS_##count());                          \
  }

#define CUCTOR_CUSTOM(name)

#include "api/intercepted.def"
#undef CUCTOR_CUSTOM

CUCTOR_WRAP(cudaError_t, cudaLaunchCooperativeKernelMultiDevice, LaunchOnDevice* launches,
            unsigned count, unsigned flags) {
  return launch_each(launches, count, [&] {
    return CUCTOR_REAL(cudaLaunchCooperativeKernelMultiDevice)(launches, count, flags);
  });
}

CUCTOR_WRAP(cudaError_t, __cudaGetKernel, const void** handle, const void* stub) {
  const cudaError_t error = CUCTOR_REAL(__cudaGetKernel)(handle, stub);
  if (error == cudaSuccess) add_kernel_handle(*handle, stub);
  return error;
}

CUCTOR_WRAP(cudaError_t, cudaGetKernel, const void** handle, const void* stub) {
  const cudaError_t error =
      call_after({Use::Kind::unseen_launch, stub}, CUCTOR_REAL(cudaGetKernel), handle, stub);
  if (error == cudaSuccess) add_kernel_handle(*handle, stub);
  return error;
}

CUCTOR_WRAP(cudaError_t, cudaGetFuncBySymbol, void** function, const void* stub) {
  return call_after({Use::Kind::unseen_launch, stub}, CUCTOR_REAL(cudaGetFuncBySymbol), function,
                    stub);
}

CUCTOR_WRAP(cudaError_t, cudaStreamDestroy, cudaStream_t stream) {
  if (stream != nullptr) note_stream(StreamEvent::destruction, stream);
  return CUCTOR_REAL(cudaStreamDestroy)(stream);
}

CUCTOR_WRAP(cudaError_t, cudaDeviceReset, void) {
  before_reset();
  return CUCTOR_REAL(cudaDeviceReset)();
}

CUCTOR_WRAP(cudaError_t, cudaThreadExit, void) {
  before_reset();
  return CUCTOR_REAL(cudaThreadExit)();
}

CUCTOR_WRAP(cudaError_t, cudaGetLastError, void) {
  const cudaError_t ours = std::exchange(unreported_error, cudaSuccess);
  const cudaError_t theirs = CUCTOR_REAL(cudaGetLastError)();
  return ours != cudaSuccess ? ours : theirs;
}

CUCTOR_WRAP(cudaError_t, cudaPeekAtLastError, void) {
  return unreported_error != cudaSuccess ? unreported_error : CUCTOR_REAL(cudaPeekAtLastError)();
}

// Host code calls this before its first use of a `__managed__` variable.
CUCTOR_WRAP(char, __cudaInitModule, void** module) {
  const char result = CUCTOR_REAL(__cudaInitModule)(module);
  LockedRegistry()->take_late_managed_turns();
  return result;
}

CUCTOR_WRAP(void**, __cudaRegisterFatBinary, void* wrapper) {
  LockedRegistry()->symbols().add_device_code(wrapper);
  return CUCTOR_REAL(__cudaRegisterFatBinary)(wrapper);
}

CUCTOR_WRAP(void, __cudaRegisterFunction, void** module, CUCTOR_WORDS_9(Word)) {
  CUCTOR_REAL(__cudaRegisterFunction)(module, CUCTOR_WORDS_9());
  LockedRegistry()->symbols().add_kernel(pointer_to(a), static_cast<Module>(module));
}

CUCTOR_WRAP(void, __cudaRegisterVar, void** module, char* handle, char* address, const char* name,
            int is_extern, std::size_t size, int is_constant, int is_global) {
  // Clang gives the size of the host's storage, with its guard. It does so after the constructors.
  size = LockedRegistry()->size_of_object(handle).value_or(size);
  const auto real = CUCTOR_REAL(__cudaRegisterVar);
  real(module, handle, address, name, is_extern, size, is_constant, is_global);
  add_symbol({{address_of(handle), size}, static_cast<Module>(module), name, is_constant != 0});
}

CUCTOR_WRAP(void, __cudaRegisterManagedVar, void** module, void** pointer, char* address,
            const char* name, int is_extern, std::size_t size, int is_constant, int is_global) {
  const auto real = CUCTOR_REAL(__cudaRegisterManagedVar);
  real(module, pointer, address, name, is_extern, size, is_constant, is_global);
  LockedRegistry()->symbols().add_managed(pointer, size);
}

CUCTOR_WRAP(void, __cudaUnregisterFatBinary, void** module) {
  before_unregistering(static_cast<Module>(module));
  CUCTOR_REAL(__cudaUnregisterFatBinary)(module);
}

extern "C" void __wrap_cuctor_needs_the_link_flags_printed_by_cuctor_libs() {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// bugprone-macro-parentheses)

}  // namespace cuctor::detail

// The wrappers of the CUDA functions in intercepted.def.

#include <driver_types.h>
#include <vector_types.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "process/binary.h"
#include "process/lifecycle.h"

namespace cuctor::detail {
namespace {

/// An integer or pointer argument. On 64-bit Linux each takes one register or stack slot, so a
/// wrapper can forward it without knowing its type in the user's version of CUDA.
using Word = std::uintptr_t;
static_assert(sizeof(Word) == 8);

/// The error of a refused call, until cudaGetLastError collects it. CUDA's own record of it may
/// be in another binary's copy of the CUDA runtime, or not exist.
thread_local cudaError_t refusal = cudaSuccess;

/// The real functions are weak, because no version of CUDA has them all.
template <class Function>
Function* linked(Function* real, const char* name) {
  if (real != nullptr) return real;
  std::fprintf(stderr, "cuctor: error: %s was called, but no CUDA runtime that has it is linked\n",
               name);
  std::abort();
}

template <class Function, class... Arguments>
cudaError_t call_when_ready(cudaStream_t stream, Function* real, Arguments... arguments) {
  if (const cudaError_t error = before_use(stream); error != cudaSuccess) return refusal = error;
  return real(arguments...);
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

#define CUCTOR_USE(name, count)                                                 \
  CUCTOR_WRAP(cudaError_t, name, CUCTOR_WORDS_##count(Word)) {                  \
    return call_when_ready(nullptr, CUCTOR_REAL(name), CUCTOR_WORDS_##count()); \
  }

#define CUCTOR_LAUNCH(name)                                                                   \
  CUCTOR_WRAP(cudaError_t, name, const void* kernel, dim3 grid, dim3 block, void** arguments, \
              std::size_t shared, cudaStream_t stream) {                                      \
    return call_when_ready(stream, CUCTOR_REAL(name), kernel, grid, block, arguments, shared, \
                           stream);                                                           \
  }

#define CUCTOR_CUSTOM(name)

#include "api/intercepted.def"

CUCTOR_WRAP(cudaError_t, cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* kernel,
            void** arguments) {
  return call_when_ready(config != nullptr ? config->stream : nullptr,
                         CUCTOR_REAL(cudaLaunchKernelExC), config, kernel, arguments);
}

CUCTOR_WRAP(cudaError_t, cudaLaunchKernelExC_ptsz, const cudaLaunchConfig_t* config,
            const void* kernel, void** arguments) {
  return call_when_ready(config != nullptr ? config->stream : nullptr,
                         CUCTOR_REAL(cudaLaunchKernelExC_ptsz), config, kernel, arguments);
}

CUCTOR_WRAP(cudaError_t, cudaLaunchCooperativeKernelMultiDevice, LaunchOnDevice* launches,
            unsigned count, unsigned flags) {
  for (unsigned i = 0; launches != nullptr && i != count; ++i) {
    const cudaError_t error = before_use(launches[i].stream);
    if (error != cudaSuccess) return refusal = error;
  }
  return CUCTOR_REAL(cudaLaunchCooperativeKernelMultiDevice)(launches, count, flags);
}

CUCTOR_WRAP(cudaError_t, cudaGraphLaunch, cudaGraphExec_t graph, cudaStream_t stream) {
  return call_when_ready(stream, CUCTOR_REAL(cudaGraphLaunch), graph, stream);
}

CUCTOR_WRAP(cudaError_t, cudaGraphLaunch_ptsz, cudaGraphExec_t graph, cudaStream_t stream) {
  return call_when_ready(stream, CUCTOR_REAL(cudaGraphLaunch_ptsz), graph, stream);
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
  const cudaError_t ours = std::exchange(refusal, cudaSuccess);
  const cudaError_t theirs = CUCTOR_REAL(cudaGetLastError)();
  return ours != cudaSuccess ? ours : theirs;
}

CUCTOR_WRAP(cudaError_t, cudaPeekAtLastError, void) {
  return refusal != cudaSuccess ? refusal : CUCTOR_REAL(cudaPeekAtLastError)();
}

CUCTOR_WRAP(void, __cudaRegisterVar, void** module, char* twin, char* address, const char* name,
            int is_extern, std::size_t size, int is_constant, int is_global) {
  const auto real = CUCTOR_REAL(__cudaRegisterVar);
  real(module, twin, address, name, is_extern, size, is_constant, is_global);
  add_symbol(twin, size);
}

CUCTOR_WRAP(void, __cudaRegisterManagedVar, void** module, void** pointer, char* address,
            const char* name, int is_extern, std::size_t size, int is_constant, int is_global) {
  const auto real = CUCTOR_REAL(__cudaRegisterManagedVar);
  real(module, pointer, address, name, is_extern, size, is_constant, is_global);
  add_managed_symbol(pointer, size);
}

extern "C" void __wrap_cuctor_needs_the_link_flags_printed_by_cuctor_libs() {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// bugprone-macro-parentheses)

}  // namespace cuctor::detail

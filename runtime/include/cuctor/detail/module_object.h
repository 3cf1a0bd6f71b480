// How a module with no host code tells cuctor_module_init of its device-built objects.
//
// For N = 0, 1, ... in the order of construction, the module has a `ModuleObject` named
// cuctor_module_object_N, a kernel cuctor_module_init_N(void* at), and, if the object has a
// destructor, a kernel cuctor_module_fini_N(void* at). Built modules outlive releases, so these
// names and this layout never change.
#pragma once

#include <cstdint>

namespace cuctor {

struct ModuleObject {
  void* storage;
  std::uint64_t size;
  /// The least number of threads that the init kernel needs.
  std::uint64_t threads;
  /// Whether kernels cannot write to the storage.
  bool is_constant;
  bool has_destructor;
  bool is_last;
  /// "'NAME' (FILE:LINE)", cut to fit.
  char label[253];
  /// Null until the object is built. Then the address at which it was: its storage, or a staging
  /// buffer that lasts as long as the object.
  void* built_at;
};

#ifdef __CUDACC__
/// Ends a kernel whose module has not been initialized. `last` is its last object.
static __device__ __forceinline__ void require_built(const ModuleObject& last, const char* message,
                                                     const char* file, unsigned line) {
#ifdef __CUDA_ARCH__
  if (last.built_at == nullptr) __assert_fail(message, file, line, "cuctor");
#else
  (void)last, (void)message, (void)file, (void)line;
#endif
}
#endif

}  // namespace cuctor

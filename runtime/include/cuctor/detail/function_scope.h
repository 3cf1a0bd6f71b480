// Objects declared inside device functions, which the function itself constructs.
#pragma once

#include <cstddef>

#include "lifetime.h"
#include "storage.h"

namespace cuctor {

/// A function-scope static. As in plain C++, the first thread to pass the declaration constructs
/// it while the others wait.
template <class T>
struct Static {
  enum : unsigned { empty, busy, ready };

  Storage<T> storage;
  unsigned state;

  __host__ __device__ T& object() { return storage.object(); }

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class Init>
  __host__ __device__ void construct_once(Init init) {
    // The winner constructs inside the loop: before Volta, a warp leaves a loop only as a whole.
#ifdef __CUDA_ARCH__
    while (*static_cast<volatile unsigned*>(&state) != ready) {
      if (atomicCAS(&state, empty, busy) != empty) continue;
      init(&storage.cuctor_pod);
      __threadfence();
      atomicExch(&state, ready);
    }
    __threadfence();
#else
    while (__atomic_load_n(&state, __ATOMIC_ACQUIRE) != ready) {
      if (!__sync_bool_compare_and_swap(&state, empty, busy)) continue;
      struct Attempt {
        unsigned* state;
        unsigned outcome;
        ~Attempt() { __atomic_store_n(state, outcome, __ATOMIC_RELEASE); }
      } attempt{&state, empty};
      init(&storage.cuctor_pod);
      attempt.outcome = ready;
    }
#endif
  }
};

/// Constructs a `__shared__` object. Every thread of the block must call it.
template <class T, class Init>
__device__ void construct_per_block(Storage<T>& storage, Init init) {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  // Static storage starts at zero in C++, and constructors may rely on it.
  for (std::size_t i = thread; i < sizeof(T); i += threads) storage.cuctor_pod.cuctor_bytes[i] = 0;
  __syncthreads();
  if (thread == 0) init(&storage.cuctor_pod);
  __syncthreads();
}

/// Destroys a `__shared__` object once every thread of the block has left its scope.
template <class T>
struct DestroyPerBlock {
  Storage<T>& storage;

  __device__ ~DestroyPerBlock() {
    __syncthreads();
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) destroy_in_kernel<T>(&storage.cuctor_pod);
  }
};

}  // namespace cuctor

// Construction and destruction steps that are the same for every object.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

/// With the bound of the runtime's launches, for projects that require one of every kernel.
#define CUCTOR_KERNEL __global__ __launch_bounds__(256)

namespace cuctor {

/// `Holder<T>{e}` copy-initializes a `T` in place, as `T x = e` does.
template <class T>
struct Holder {
  T value;
};

/// The type that `auto` deduces from an expression of type `T`.
template <class T>
using Deduced = typename std::decay<T>::type;

template <class T>
using ElementOf = typename std::remove_all_extents<T>::type;

template <class T>
constexpr std::size_t element_count = sizeof(T) / sizeof(ElementOf<T>);

template <class T>
void destroy_on_host(void* at) {
  using Item = ElementOf<T>;
  for (std::size_t i = element_count<T>; i != 0; --i) static_cast<Item*>(at)[i - 1].~Item();
}

template <class T>
__device__ void destroy_in_kernel(void* at) {
  using Item = ElementOf<T>;
  for (std::size_t i = element_count<T>; i != 0; --i) static_cast<Item*>(at)[i - 1].~Item();
}

template <class T>
static CUCTOR_KERNEL void destroy_on_device(void* at) {
  destroy_in_kernel<T>(at);
}

/// The init kernel of one specialization of a variable template.
template <class Specialization>
static CUCTOR_KERNEL void init_on_device(void* at) {
  Specialization::cuctor_device_init(at);
}

/// The element of the array `T` that the calling thread constructs, or null past the last.
template <class T>
__device__ void* element_of_thread(void* array) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  return index < element_count<T> ? static_cast<char*>(array) + index * sizeof(ElementOf<T>)
                                  : nullptr;
}

/// Copies a host value that a device constructor takes as an argument.
template <class T>
void copy_argument(void* at, const T& value) {
  ::new (at) T(value);
}
template <class T, std::size_t Count>
void copy_argument(void* at, const T (&values)[Count]) {
  for (std::size_t i = 0; i != Count; ++i) {
    copy_argument(static_cast<char*>(at) + i * sizeof(T), values[i]);
  }
}

/// Static storage starts with a null value in each pointer to a data member, which is not zero.
inline __host__ __device__ void set_null_member(char* at) {
  // The optimizer would drop a plain store that comes before a constructor.
  for (std::size_t i = 0; i != sizeof(std::ptrdiff_t); ++i) {
    static_cast<volatile char*>(at)[i] = static_cast<char>(-1);
  }
}

/// Destroys an object in its turn among the globals, though it was constructed ahead of them.
template <class T>
struct Destruction {
  void* at;

  ~Destruction() { destroy_on_host<T>(at); }
};

}  // namespace cuctor

// Symbols and kernels for tests that make their objects at run time, so that only one small file
// needs nvcc. Each kernel's body is a plain function, which the stand-in can run as well.
#pragma once

#include <cuctor/detail/object.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdio>
#include <new>

namespace fixture {

constexpr std::size_t symbol_size = 256;
constexpr std::size_t large_symbol_size = std::size_t{1} << 20;

/// The storage of a rewritten object.
struct Symbol {
  void* twin;
  cuctor::Memory memory;
};

Symbol constant_symbol(int index);  // 0 to 23.
Symbol device_symbol(int index);    // 0 or 1.
Symbol large_symbol();
Symbol managed_symbol();

/// A `__device__ int[8]` that was not rewritten.
const int* plain_table();

/// Stores the first int of `constant_symbol(0)` at its argument.
extern void (*const read_first)(int* result);
/// The same through <<<>>>.
void launch_read_first(int* result, cudaStream_t stream = nullptr);

extern void (*const copy_bytes)(void* to, const void* from, std::size_t size);

/// The same, after about a millisecond.
extern void (*const copy_bytes_late)(void* to, const void* from, std::size_t size);

/// Spins until `*flag` is 1, and then sets it to 2. Gives up after some seconds.
extern void (*const await_flag)(volatile int* flag);

/// Prints its life, and shows its destructor what `value` points to.
struct Tracer {
  __host__ __device__ explicit Tracer(char letter) : name(letter), value(&values[1]) {
    printf("+%c ", name);
  }
  __host__ __device__ ~Tracer() { printf("-%c%d ", name, *value); }

  char name;
  int* value;
  struct {
    const void* end;
  } ends[2] = {{nullptr}, {this + 1}};
  int values[2];
};

/// The value is 7 only if the storage was zero.
template <char Name>
__host__ __device__ void construct_tracer_at(void* at) {
  const int before = static_cast<volatile Tracer*>(at)->values[1];
  ::new (at) Tracer(Name);
  static_cast<Tracer*>(at)->values[1] = before + 7;
}

extern const cuctor::Step construct_a;
extern const cuctor::Step construct_b;
extern const cuctor::Step destroy_tracer;
/// Stores its own address in the second word.
extern const cuctor::Step construct_with_address;
/// Copies the first int of `constant_symbol(0)`.
extern const cuctor::Step construct_from_first;
/// Copies the first int of `managed_symbol()`.
extern const cuctor::Step construct_from_managed;
/// Increments the first int of `device_symbol(0)`, and copies it.
extern const cuctor::Step construct_counted;
/// Each of `counted_elements` threads stores its index plus 1 in an array of int.
extern const cuctor::Step construct_counting;
constexpr std::size_t counted_elements = 1000;
extern const cuctor::Step crash;

/// Readies the real CUDA runtime or the stand-in. Returns false if there is no GPU.
bool set_up_cuda();

}  // namespace fixture

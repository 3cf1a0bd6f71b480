#define CUCTOR_GENERATED 3
#include <cuctor/generated.h>

#include <array>
#include <utility>

#include "device_code.h"

namespace fixture {

using cuctor::Memory;
using cuctor::Step;

template <std::size_t Size>
struct alignas(16) Block {
  char bytes[Size];
};
template <std::size_t Size>
using Pod = cuctor::Storage<Block<Size>>;

template <int Index>
__constant__ Pod<symbol_size> constant;
__device__ Pod<symbol_size> first_device;
__device__ Pod<symbol_size> second_device;
__device__ Pod<large_symbol_size> large;
__managed__ Pod<symbol_size> managed;
__device__ int table[8];

template <int... Index>
std::array<void*, sizeof...(Index)> constant_twins(std::integer_sequence<int, Index...>) {
  return {&constant<Index>...};
}

Symbol constant_symbol(int index) {
  return {constant_twins(std::make_integer_sequence<int, 24>()).at(index), Memory::constant};
}
Symbol device_symbol(int index) {
  return {index == 0 ? &first_device : &second_device, Memory::device};
}
Symbol large_symbol() { return {&large, Memory::device}; }
Symbol managed_symbol() { return {&managed, Memory::managed}; }
const int* plain_table() { return static_cast<const int*>(static_cast<const void*>(&table)); }

__device__ int load_first() { return *reinterpret_cast<const int*>(constant<0>.object().bytes); }

__global__ void read_first_kernel(int* result) { *result = load_first(); }

__global__ void copy_bytes_kernel(void* to, const void* from, std::size_t size) {
  memcpy(to, from, size);
}

__global__ void copy_bytes_late_kernel(void* to, const void* from, std::size_t size) {
  for (const long long start = clock64(); clock64() - start < 2'000'000;) __threadfence();
  memcpy(to, from, size);
}

__global__ void await_flag_kernel(volatile int* flag) {
  for (const long long start = clock64(); *flag != 1;) {
    if (clock64() - start > 10'000'000'000) return;
  }
  *flag = 2;
}

template <char Name>
__global__ void construct_tracer_kernel(void* at) {
  construct_tracer_at<Name>(at);
}

__global__ void construct_with_address_kernel(void* at) { static_cast<void**>(at)[1] = at; }

__global__ void construct_from_first_kernel(void* at) { *static_cast<int*>(at) = load_first(); }

__global__ void construct_counting_kernel(void* at) {
  if (void* element = cuctor::element_of_thread<int[counted_elements]>(at)) {
    *static_cast<int*>(element) += blockIdx.x * blockDim.x + threadIdx.x + 1;
  }
}

__global__ void construct_from_managed_kernel(void* at) {
  *static_cast<int*>(at) = *reinterpret_cast<int*>(managed.object().bytes);
}

__global__ void construct_counted_kernel(void* at) {
  *static_cast<int*>(at) = ++*reinterpret_cast<int*>(first_device.object().bytes);
}

__global__ void crash_kernel(void* at) { **static_cast<int* volatile*>(at) = 1; }

void launch_read_first(int* result, cudaStream_t stream) {
  read_first_kernel<<<1, 1, 0, stream>>>(result);
}

void (*const read_first)(int*) = read_first_kernel;
void (*const copy_bytes)(void*, const void*, std::size_t) = copy_bytes_kernel;
void (*const copy_bytes_late)(void*, const void*, std::size_t) = copy_bytes_late_kernel;
void (*const await_flag)(volatile int*) = await_flag_kernel;
const Step construct_a = construct_tracer_kernel<'a'>;
const Step construct_b = construct_tracer_kernel<'b'>;
const Step destroy_tracer = cuctor::destroy_on_device<Tracer>;
const Step construct_with_address = construct_with_address_kernel;
const Step construct_from_first = construct_from_first_kernel;
const Step construct_counting = construct_counting_kernel;
const Step construct_from_managed = construct_from_managed_kernel;
const Step construct_counted = construct_counted_kernel;
const Step crash = crash_kernel;

}  // namespace fixture

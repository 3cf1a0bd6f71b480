// A library with two objects, written out as cuctor would generate them, and marked with VALUE.

#define CUCTOR_GENERATED 3
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>

#include <cstdio>

#ifdef WITH_STAND_IN
#include <stand_in.h>
#endif

namespace {

using cuctor::built_on_device, cuctor::built_on_host, cuctor::destroy_on_device;
using cuctor::EndOfConstruction, cuctor::Field, cuctor::Memory, cuctor::Object, cuctor::Storage;

struct Gain {
  int value = VALUE;
  const char* text = "needs an allocation";
};

struct Resource {
  __host__ __device__ Resource() { printf("+%d ", VALUE); }
  __host__ __device__ ~Resource() { printf("-%d ", VALUE); }
};

__constant__ Storage<Gain> gain;
__device__ Storage<Resource> resource;

__global__ void construct_resource(void* at) { ::new (at) Resource; }
__global__ void read_gain(int* result) { *result = gain.object().value; }

constexpr Field gain_fields[] = {Field::scalars(0, 1, sizeof(int)), Field::text(".text", 8, 1),
                                 Field::end()};

const Object gain_object(
    built_on_host<Gain>({"gain", __FILE__, __LINE__}, Memory::constant, &gain, [](void* at) {
      ::new (at) Gain;
    }).with_fields(gain_fields));
const Object resource_object(built_on_device<Resource>({"resource", __FILE__, __LINE__},
                                                       Memory::device, &resource,
                                                       construct_resource)
                                 .destroyed_by(destroy_on_device<Resource>));
const EndOfConstruction end;

}  // namespace

extern "C" const void* get_kernel() {
#ifdef WITH_STAND_IN
  stand_in::emulate(construct_resource, [](void* at) { ::new (at) Resource; });
  stand_in::emulate(destroy_on_device<Resource>,
                    [](void* at) { static_cast<Resource*>(at)->~Resource(); });
  stand_in::emulate(
      read_gain, [](int* result) { *result = static_cast<Gain*>(stand_in::symbol(&gain))->value; });
#endif
  return reinterpret_cast<const void*>(read_gain);
}

extern "C" const void* get_twin() { return &gain; }

extern "C" int launch_own_kernel() {
  int* result = nullptr;
  const bool has_memory = cudaMallocHost(&result, sizeof(int)) == cudaSuccess;
  if (has_memory) *result = -1;
  read_gain<<<1, 1>>>(result);
  if (!has_memory) return -1;
  cudaDeviceSynchronize();
  const int value = *result;
  cudaFreeHost(result);
  return value;
}

extern "C" void forbid_cuda_calls() {
#ifdef WITH_STAND_IN
  stand_in::forbid_calls();
#endif
}

extern "C" void ignore_failures() {
  cuctor::set_error_handler([](const cuctor::Failure*) {});
}

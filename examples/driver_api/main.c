// Drives the module from C: driver_api MODULE.cubin
#include <cuctor/module.h>
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* cause = "unknown error";
  cuGetErrorString(result, &cause);
  fprintf(stderr, "%s: %s\n", call, cause);
  exit(1);
}

int main(int argc, char** argv) {
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction next_sample;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoad(&module, argc > 1 ? argv[1] : "module.cubin"));
  CHECK(cuModuleGetFunction(&next_sample, module, "next_sample"));

  CHECK(cuctor_module_init(module));
  for (int phase = 1; phase <= 4; ++phase) {
    void* arguments[] = {&phase};
    CHECK(cuLaunchKernel(next_sample, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  }
  CHECK(cuctor_module_fini(module));

  CHECK(cuModuleUnload(module));
  CHECK(cuDevicePrimaryCtxRelease(device));
}

// build: $NVCC -cubin module.cu -o "$OUT/module.cubin"
// build: "$CUDACXX" -cudart none main.c -o "$OUT/program" -lcuda
// A host that forgets cuctor_module_init gets the right value or a failed launch, never zeros.
#undef NDEBUG
#include <assert.h>
#include <cuda.h>

#define OK(call) assert((call) == CUDA_SUCCESS)

int main(void) {
  CUcontext context;
  CUmodule module;
  CUfunction read_scale;
  CUdeviceptr seen;
  void* arguments[] = {&seen};
  int value = 0;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuModuleLoad(&module, "module.cubin"));
  OK(cuModuleGetFunction(&read_scale, module, "read_scale"));
  OK(cuMemAlloc(&seen, sizeof value));
  OK(cuLaunchKernel(read_scale, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
  if (cuCtxSynchronize() != CUDA_SUCCESS) return 0;
  OK(cuMemcpyDtoH(&value, seen, sizeof value));
  assert(value == 1);
  return 0;
}

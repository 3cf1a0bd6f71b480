// build: $NVCC -cubin module.cu -o "$OUT/module.cubin"
// build: $NVCC -ptx module.cu -o "$OUT/module.ptx"
// build: "$CUDACXX" -cudart none main.c -o "$OUT/program" -lcuda
// A C host loads a cubin and PTX with the driver API and initializes nothing.
#undef NDEBUG
#include <assert.h>
#include <cuda.h>

#define OK(call) assert((call) == CUDA_SUCCESS)

int main(void) {
  CUcontext context;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  const char* images[] = {"module.cubin", "module.ptx"};
  for (int i = 0; i < 2; ++i) {
    CUmodule module;
    CUfunction check;
    CUdeviceptr address;
    size_t size;
    OK(cuModuleLoad(&module, images[i]));
    OK(cuModuleGetGlobal(&address, &size, module, "crc"));
    assert(size == 1024);
    OK(cuModuleGetFunction(&check, module, "check"));
    OK(cuLaunchKernel(check, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0));
    OK(cuCtxSynchronize());
  }
  return 0;
}
